import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { liveConnections } from "../query/support.ts";
import { connect, scratchDir } from "../support/harness.ts";

export const CONNECTIONS = { tool: "fabric_search", arguments: { resource: "connections" } };

/** Reads CSV by RFC 4180, independently of the library that wrote it. */
export function csvRecords(text: string): Record<string, string>[] {
  const lines: string[][] = [[]];
  for (const [, quoted, bare, end] of text
    .replace(/^\ufeff/, "")
    .matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
    lines.at(-1)!.push(bare ?? quoted!.replaceAll('""', '"'));
    if (end !== ",") lines.push([]);
  }
  const [header, ...rows] = lines.slice(0, -1);
  return rows.map((cells) => Object.fromEntries(header!.map((name, index) => [name, cells[index]!])));
}

/** A stdio server with an export folder of its own, which does not exist yet. */
export async function exporter(simulator: any, env: Record<string, string> = {}) {
  const folder = join(scratchDir(), "exports");
  const server = await connect(simulator, { env: { EQUINIX_MCP_EXPORT_DIR: folder, ...env } });
  async function exported(request: object, format: string) {
    const result = await server.call("fabric_export", { ...request, format });
    return { result, text: readFileSync(result.path, "utf8") };
  }
  return {
    ...server,
    folder,
    exported,
    files: () => readdirSync(folder),
    csv: async (request: object) => csvRecords((await exported(request, "csv")).text),
    json: async (request: object) => JSON.parse((await exported(request, "json")).text),
  };
}

export function rename(simulator: any, names: string[]): string[] {
  const live = liveConnections(simulator).filter((row: any) => row.state === "ACTIVE");
  return names.map((name, index) => simulator.estate.update("connections", live[index].uuid, { name }).uuid);
}
