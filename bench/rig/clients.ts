// Bare JSON-RPC, since the SDK's client would take as much of the machine as the servers that it measures.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { Client as Socket } from "undici";
import { at, type JsonRecord, textAt } from "../../src/util/json.ts";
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

/** Who is waiting for which reply. */
const waiting = new Map<unknown, (message: unknown) => void>();

/** Sends a request, and gives the result that `receive` is later handed. */
function exchange(method: string, params: JsonRecord | undefined, send: (text: string) => unknown): Promise<unknown> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    waiting.set(id, resolve);
    Promise.resolve(send(JSON.stringify({ jsonrpc: "2.0", id, method, params }))).catch(reject);
  }).then(resultOf);
}

function receive(text: string, answer: (text: string) => unknown): void {
  const message: JsonRecord = JSON.parse(text);
  if (message.method === "elicitation/create") answer(acceptance(message));
  if (message.method) return;
  waiting.get(message.id)?.(message);
  waiting.delete(message.id);
}

export async function connectStdio(command: Command): Promise<Client & { child: ChildProcess }> {
  const child = startNode(command);
  const send = (text: string) => child.stdin.write(`${text}\n`);
  createInterface(child.stdout).on("line", (line) => receive(line, send));
  const request: Client["request"] = (method, params) => exchange(method, params, send);
  await request("initialize", HELLO);
  send(INITIALIZED);
  return { child, request };
}

export interface HttpAccess {
  url: string;
  token?: string;
  era?: "legacy" | "modern";
  /** The peer accepts a call with 202, and answers it on a stream that the client has opened. */
  needsStream?: boolean;
}

export type Served = HttpAccess & { child: ChildProcess };

/** One client on one kept-alive socket. It waits for a server that is still starting. */
export async function connectHttp({ url, token, era = "legacy", needsStream }: HttpAccess): Promise<Client> {
  const { origin, pathname: path } = new URL(url);
  const socket = new Socket(origin);
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": era === "modern" ? MODERN : HELLO.protocolVersion,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const answer = (body: string) => fetch(url, { method: "POST", headers, body });
  const readEvents = (events: Readable) =>
    createInterface(events)
      .on("line", (line) => line.startsWith("data: {") && receive(line.slice("data: ".length), answer))
      // A stream breaks when its server is stopped.
      .on("error", () => {});

  async function post(body: string, routing?: Record<string, string | undefined>): Promise<void> {
    const reply = await socket.request({ method: "POST", path, body, headers: { ...headers, ...routing } });
    if (reply.statusCode >= 300) throw new Error(`HTTP ${reply.statusCode}: ${await reply.body.text()}`);
    const session = reply.headers["mcp-session-id"];
    if (session) headers["mcp-session-id"] = String(session);
    if (reply.statusCode === 202) await reply.body.dump();
    else if (reply.headers["content-type"] === "text/event-stream") readEvents(reply.body);
    else receive(await reply.body.text(), answer);
  }

  function request(method: string, params?: JsonRecord) {
    if (era === "legacy") return exchange(method, params, post);
    const routing = { "mcp-method": method, "mcp-name": textAt(params, "name") };
    return exchange(method, { ...params, _meta: ENVELOPE }, (body) => post(body, routing));
  }

  if (era === "modern") await onceListening(() => request("server/discover"));
  else {
    await onceListening(() => request("initialize", HELLO));
    if (needsStream) {
      // The peer sends no headers until it has an event, so only the request can be waited for.
      const stream = get(url, { headers, agent: false }, readEvents).on("error", () => {});
      await once(stream, "finish");
    }
    await post(INITIALIZED);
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
