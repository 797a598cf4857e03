import { realpathSync } from "node:fs";
import { secureUrl } from "../../server/loopback.ts";
import { MCP_PATH } from "../../server/remote/router.ts";
import { UsageError } from "../../util/failure.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import type { Host } from "./hosts.ts";

export const thisProgram = () => realpathSync(process.argv[1] ?? "");

/** The MCP endpoint that `--url` means. An origin alone gets the usual path. */
export function serverUrlOf(text: string): string {
  const url = secureUrl(text);
  if (!url)
    throw new UsageError(
      "--url must be an https URL (plain http only on loopback), such as https://mcp.example.com/fabric",
    );
  if (url.username || url.password || url.search || url.hash)
    throw new UsageError("--url must hold no password, query or fragment: people sign in through the browser");
  return url.origin + (url.pathname.replace(/\/+$/, "") || MCP_PATH);
}

/** Keeps what a person added to an earlier local entry, such as a guard rail in its variables. */
export function localEntry(host: Host, flags: string[], variables: JsonRecord, earlier: JsonRecord = {}): JsonRecord {
  // Hosts start servers with a PATH of their own. Without `--`, Node would take --env-file for itself.
  const launch = { command: process.execPath, args: ["--", thisProgram(), ...flags] };
  const kept = earlier.command ? earlier : {};
  const key = host.environmentKey ?? "env";
  const environment = { ...variables, ...(isRecord(kept[key]) && kept[key]) };
  const entry = { ...host.local(launch), ...host.defaults, ...kept, ...host.local(launch, kept) };
  return Object.keys(environment).length ? { ...entry, [key]: environment } : entry;
}

/** An earlier entry is kept only for the same URL, so that its headers never go to another server. */
export function remoteEntry(host: Host, url: string, earlier: JsonRecord = {}): JsonRecord {
  const kept = (earlier.url ?? earlier.httpUrl) === url ? earlier : {};
  const fresh = { ...host.remote?.(url), ...host.defaults };
  const oauth = isRecord(fresh.oauth) && isRecord(kept.oauth) && { oauth: { ...fresh.oauth, ...kept.oauth } };
  return { ...fresh, ...kept, ...oauth };
}
