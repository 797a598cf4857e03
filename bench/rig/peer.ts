import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { npm } from "../../scripts/package/npm.ts";
import type { OperationId } from "../../src/fabric/catalogue.ts";
import type { JsonRecord } from "../../src/util/json.ts";
import { type Client, callTool, connectHttp, connectStdio } from "./clients.ts";
import { ROOT, type Transport } from "./ours.ts";
import { type Command, freePort, scratchDir, startNode } from "./processes.ts";
import type { Upstream } from "./upstream.ts";

const PROGRAM = join(ROOT, "bench/node_modules/@ivotoby/openapi-mcp-server/bin/mcp-server.js");
const DOCUMENT = "fabric-v4.31.yaml";

/** `dynamic` starts sooner and lists three tools, but cannot put an id in a path. `all` has a tool an endpoint. */
type Mode = "dynamic" | "all";

export class Peer {
  readonly #document = join(scratchDir(), "fabric.json");
  readonly #json: string;

  /** Installs the peer if need be, and gives it the API document as JSON, which it reads fastest. */
  constructor(documents: string) {
    if (!existsSync(PROGRAM)) {
      npm(["ci", "--ignore-scripts", "--no-audit", "--no-fund"], join(ROOT, "bench"));
    }
    const document: unknown = parse(readFileSync(join(documents, DOCUMENT), "utf8"), { maxAliasCount: -1 });
    this.#json = JSON.stringify(document);
    writeFileSync(this.#document, this.#json);
  }

  /** Its document lacks Network Edge, projects, and what later versions of Fabric added. */
  serves(operation: OperationId): boolean {
    return this.#json.includes(`"operationId":"${operation}"`);
  }

  onStdio({ url, token }: Upstream, mode: Mode): Command {
    const flags = {
      "api-base-url": url,
      "openapi-spec": this.#document,
      headers: `Authorization:Bearer ${token}`,
      tools: mode,
      "disable-abbreviation": "true",
      verbose: "false",
    };
    return { args: [PROGRAM, ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value])] };
  }

  serve(upstream: Upstream, mode: Mode, port: number) {
    const args = [
      ...this.onStdio(upstream, mode).args,
      "--transport",
      "http",
      "--host",
      "127.0.0.1",
      "--port",
      `${port}`,
    ];
    return { child: startNode({ args }), url: `http://127.0.0.1:${port}/mcp`, needsStream: true };
  }

  async connect(transport: Transport, upstream: Upstream, mode: Mode) {
    if (transport === "stdio") return connectStdio(this.onStdio(upstream, mode));
    const { child, ...access } = this.serve(upstream, mode, await freePort());
    return { child, ...(await connectHttp(access)) };
  }
}

/** Calls an operation in `all` mode, where path, query and body fields are all arguments. */
export function callOperation(client: Client, operation: OperationId, args?: JsonRecord): Promise<string> {
  return callTool(client, operation.replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase(), args);
}

/** Searches connections in `dynamic` mode. */
export function invokeSearch(client: Client, params: JsonRecord): Promise<string> {
  return callTool(client, "invoke-api-endpoint", { endpoint: "/fabric/v4/connections/search", method: "POST", params });
}
