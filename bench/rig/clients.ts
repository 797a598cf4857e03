// Bare JSON-RPC, since the SDK's client would take as much of the machine as the servers that it measures.
import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { Client as Socket } from "undici";
import { at, type JsonRecord, textAt } from "../../src/text/json.ts";
import { type Command, startNode } from "./processes.ts";

export interface Client {
  /** Gives the result, and throws a protocol error. */
  request(method: string, params?: JsonRecord): Promise<unknown>;
}

const clientInfo = { name: "benchmark", version: "1.0.0" };
const capabilities = { elicitation: {} };
const HELLO = { protocolVersion: "2025-06-18", capabilities, clientInfo };
const INITIALIZED = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });
const MODERN = "2026-07-28";
const ENVELOPE = {
  [PROTOCOL_VERSION_META_KEY]: MODERN,
  [CLIENT_CAPABILITIES_META_KEY]: capabilities,
  [CLIENT_INFO_META_KEY]: clientInfo,
};

// Never reused, since the peer mixes up the replies of clients that use the same id.
let lastId = 0;

function resultOf(message: unknown): unknown {
  const result = at(message, "result");
  if (result === undefined) throw new Error(`The server answered ${JSON.stringify(message)}`);
  return result;
}

/** Every change that the benchmark proposes is to the simulator, so it accepts each form. */
const acceptance = (question: unknown) =>
  JSON.stringify({ jsonrpc: "2.0", id: at(question, "id"), result: { action: "accept", content: { confirm: true } } });

/** The text of a tool's result. A result that is an error is thrown, so that it cannot count as a call. */
export async function callTool(client: Client, name: string, args: JsonRecord = {}): Promise<string> {
  const result = await client.request("tools/call", { name, arguments: args });
  const text = textAt(result, "content", 0, "text");
  if (!text || at(result, "isError")) throw new Error(`${name} failed on ${JSON.stringify(args)}: ${text}`);
  return text;
}

export async function connectStdio(command: Command): Promise<Client & { child: ChildProcess }> {
  const child = startNode(command);
  const waiting = new Map<unknown, (message: unknown) => void>();
  createInterface(child.stdout).on("line", (line) => {
    const message: JsonRecord = JSON.parse(line);
    if (message.method === "elicitation/create") child.stdin.write(`${acceptance(message)}\n`);
    else waiting.get(message.id)?.(message);
  });
  child.once("exit", (status) => {
    for (const answer of waiting.values()) answer(`nothing, and ended with status ${status}`);
  });
  async function request(method: string, params?: JsonRecord) {
    const id = ++lastId;
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    const message = await new Promise((resolve) => waiting.set(id, resolve));
    waiting.delete(id);
    return resultOf(message);
  }
  await request("initialize", HELLO);
  child.stdin.write(`${INITIALIZED}\n`);
  return { child, request };
}

export interface HttpAccess {
  url: string;
  token?: string;
  era?: "legacy" | "modern";
}

/** One client on one kept-alive socket. It waits for a server that is still starting. */
export async function connectHttp({ url, token, era = "legacy" }: HttpAccess): Promise<Client> {
  const { origin, pathname: path } = new URL(url);
  const socket = new Socket(origin);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": era === "modern" ? MODERN : HELLO.protocolVersion,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const post = (body: string, more?: Record<string, string | undefined>) =>
    socket.request({ method: "POST", path, body, headers: { ...headers, ...more } });

  async function request(method: string, given?: JsonRecord) {
    const params = era === "modern" ? { ...given, _meta: ENVELOPE } : given;
    const routing = era === "modern" ? { "mcp-method": method, "mcp-name": textAt(given, "name") } : undefined;
    const reply = await post(JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params }), routing);
    if (method === "initialize") headers["mcp-session-id"] = String(reply.headers["mcp-session-id"]);
    if (reply.headers["content-type"] !== "text/event-stream") return resultOf(await reply.body.json());
    let last: unknown;
    for await (const line of createInterface(reply.body)) {
      if (!line.startsWith("data: {")) continue;
      last = JSON.parse(line.slice("data: ".length));
      if (at(last, "method") === "elicitation/create")
        await fetch(url, { method: "POST", headers, body: acceptance(last) });
    }
    return resultOf(last);
  }

  if (era === "modern") await onceListening(() => request("server/discover"));
  else {
    await onceListening(() => request("initialize", HELLO));
    await (await post(INITIALIZED)).body.dump();
  }
  return { request };
}

export async function onceListening<Value>(attempt: () => Promise<Value>): Promise<Value> {
  const deadline = Date.now() + 30_000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (at(error, "code") !== "ECONNREFUSED" || Date.now() > deadline) throw error;
      await sleep(3);
    }
  }
}
