import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished } from "vitest";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { serveLocally } from "../../src/server/stdio/local-server.ts";
import { startSimulator } from "../../src/simulator/index.ts";

export const BUNDLE = fileURLToPath(new URL("../../dist/main.js", import.meta.url));
export const ERAS = ["legacy", "modern"] as const;
export const EVERY_TOOLSET = "default,api,probe,mutate,operate,provision";
export const ACCEPT = { action: "accept", content: { confirm: true } };

export interface ClientOptions {
  era?: (typeof ERAS)[number];
  /** Answers the confirmation form. Without it the client declares no elicitation. */
  onForm?: (params: any, context: any) => any;
  capabilities?: any;
  /** The name that the client gives in the protocol. */
  hostName?: string;
}

export interface ServerOptions extends ClientOptions {
  env?: Record<string, string>;
  account?: "admin" | "operator" | "viewer" | "other";
}

/** A folder that is removed when the test ends. */
export function scratchDir(): string {
  const directory = mkdtempSync(join(tmpdir(), "fabric-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A simulator that is closed when the test ends. Changes settle at once unless the options say otherwise. */
export async function simulate(options: Parameters<typeof startSimulator>[0] = {}) {
  const simulator = await startSimulator({ settleMs: 0, ...options });
  onTestFinished(() => simulator.close());
  return simulator;
}

export function environmentFor(simulator: any, { env, account = "admin" }: ServerOptions = {}): Record<string, string> {
  return {
    EQUINIX_API_ENDPOINT: simulator.url,
    EQUINIX_MCP_PACE_WRITES: "false",
    EQUINIX_STS_ENDPOINT: simulator.url,
    EQUINIX_API_CLIENTID: simulator.accounts[account].clientId,
    EQUINIX_API_CLIENTSECRET: simulator.accounts[account].clientSecret,
    EQUINIX_MCP_DATA_DIR: env?.EQUINIX_MCP_DATA_DIR ?? scratchDir(),
    EQUINIX_MCP_LOG_LEVEL: "error",
    ...env,
  };
}

/** A real SDK client on any transport, with helpers that return the result's JSON. */
export async function connectClient(
  transport: any,
  { era = "legacy", onForm, capabilities, hostName = "test-client" }: ClientOptions = {},
) {
  const client = new Client(
    { name: hostName, version: "1.0.0" },
    {
      capabilities: capabilities ?? (onForm ? { elicitation: { form: {} } } : {}),
      ...(era === "modern" && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    },
  );
  const forms: any[] = [];
  if (onForm) {
    client.setRequestHandler("elicitation/create", (request, context) => {
      forms.push(request.params);
      return onForm(request.params, context);
    });
  }
  await client.connect(transport);
  onTestFinished(() => client.close());

  async function attempt(name: string, args: any = {}, options?: any): Promise<any> {
    const result: any = await client.callTool({ name, arguments: args }, options);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    return result.isError ? { ...result.structuredContent, isError: true } : result.structuredContent;
  }
  async function expecting(isError: boolean, name: string, args: any, options?: any) {
    const result = await attempt(name, args, options);
    expect(result.isError ?? false, JSON.stringify(result)).toBe(isError);
    return result;
  }
  return {
    client,
    forms,
    /** The result, with `isError: true` added if it is an error. */
    attempt,
    /** The result of a call that must succeed. */
    call: (name: string, args?: any, options?: any) => expecting(false, name, args, options),
    /** The error of a call that must fail. */
    refused: (name: string, args?: any, options?: any) => expecting(true, name, args, options),
  };
}

/** The stdio server from source, in this process, with JSON lines passing both ways. */
export async function connect(simulator: any, options: ServerOptions = {}) {
  const [toServer, toClient] = [new PassThrough(), new PassThrough()];
  const server = serveLocally(
    parseSettings(environmentFor(simulator, options)),
    false,
    new StdioServerTransport(toServer, toClient),
  );
  onTestFinished(() => server.close());
  return { ...(await connectClient(new StdioServerTransport(toClient, toServer), options)), server };
}

/** The built program as a child process. */
export async function spawnServer(simulator: any, options: ServerOptions & { args?: string[] } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [BUNDLE, ...(options.args ?? [])],
    env: environmentFor(simulator, options),
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr?.on("data", (chunk) => {
    stderr += chunk;
  });
  return { ...(await connectClient(transport, options)), pid: transport.pid as number, stderr: () => stderr };
}
