import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { plainCallOf } from "../../src/mcp/plain-call.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { serveLocally } from "../../src/server/stdio/local-server.ts";
import { ERAS, environmentFor, simulate } from "../support/harness.ts";
import { postMessage, serve } from "../support/remote.ts";

const MODERN = "2026-07-28";
const ENVELOPE = { [PROTOCOL_VERSION_META_KEY]: MODERN, [CLIENT_CAPABILITIES_META_KEY]: {} };
const CALLS = [
  { name: "fabric_get", arguments: { resource: "metros", id: "SV" } },
  { name: "fabric_get", arguments: { resource: "metros" } },
  { name: "fabric_describe" },
  { name: "fabric_gett", arguments: {} },
];

const callIn = (era, params, id: any = 1) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { ...params, _meta: { ...(era === "modern" && ENVELOPE), ...params._meta } },
});

/** The SDK ignores a parameter that it does not know, and a plain call has none. */
const forTheSdk = (call) => ({ ...call, params: { ...call.params, unknown: true } });

async function overStdio(era, simulator) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const settings = parseSettings(environmentFor(simulator, {}));
  const server = serveLocally(settings, false, new StdioServerTransport(input, output));
  onTestFinished(() => server.close());
  const lines = createInterface(output)[Symbol.asyncIterator]();
  const tell = (message) => input.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (message) => tell(message) && JSON.parse((await lines.next()).value);
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  await ask(
    era === "modern"
      ? { id: 0, method: "tools/list", params: { _meta: ENVELOPE } }
      : { id: 0, method: "initialize", params: hello },
  );
  return { ask, tell };
}

async function overHttp(era, simulator) {
  const { url, signIn } = await serve(simulator);
  const { token } = await signIn("admin");
  const routing = ({ params }) =>
    era === "modern" ? { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": params.name } : {};
  const post = (message) => postMessage(url, token, message, routing(message));
  return { post, ask: async (message) => (await post(message)).json() };
}

describe.each(ERAS)("a plain call of a %s client", (era) => {
  test.each([
    ["stdio", overStdio],
    ["HTTP", overHttp],
  ])("gets the reply that the SDK gives, over %s", async (_, open) => {
    const { ask } = await open(era, await simulate({ connections: 0 }));
    for (const params of CALLS) {
      const call = callIn(era, params);
      expect([plainCallOf(call)?.era, plainCallOf(forTheSdk(call))]).toEqual([era, undefined]);
      expect(await ask(call)).toEqual(await ask(forTheSdk(call)));
    }
  });

  test("is left to the SDK if anything about it is malformed", () => {
    const malformed = [
      callIn(era, CALLS[0], null),
      callIn(era, CALLS[0], 1.5),
      callIn(era, { name: 1 }),
      callIn(era, { name: "fabric_get", arguments: [] }),
      callIn(era, { ...CALLS[0], _meta: { progressToken: {} } }),
      callIn(era, { ...CALLS[0], _meta: { [CLIENT_CAPABILITIES_META_KEY]: "all" } }),
      callIn(era, { ...CALLS[0], _meta: { [PROTOCOL_VERSION_META_KEY]: "2099-01-01" } }),
      { ...callIn(era, CALLS[0]), jsonrpc: "1.0" },
    ];
    expect(malformed.map(plainCallOf)).toEqual(Array(8).fill(undefined));
  });

  test("has no reply once it is cancelled, and leaves another id's call alone", async () => {
    const simulator = await simulate({ connections: 0 });
    const { ask, tell } = await overStdio(era, simulator);
    simulator.inject({ operation: "getPorts", delayMs: 100 });
    simulator.inject({ operation: "getStreams", delayMs: 400 });
    const reading = (operation, id) => callIn(era, { name: "fabric_read", arguments: { operation } }, id);
    tell(reading("getPorts", 1));
    const reply = ask(reading("getStreams", "1"));
    tell({ method: "notifications/cancelled", params: { requestId: 1 } });
    expect(await reply).toMatchObject({ id: "1", result: { structuredContent: { operation: "getStreams" } } });
  });

  test("opens a stream only when there is progress to send", async () => {
    const { post } = await overHttp(era, await simulate({ connections: 0, latencyMs: 300 }));
    const asking = (params) => post(callIn(era, { ...params, _meta: { progressToken: "p" } }));
    expect((await asking(CALLS[0])).headers.get("content-type")).toBe("application/json");

    const streamed = await asking({ name: "fabric_check_health", arguments: {} });
    expect(streamed.headers.get("content-type")).toBe("text/event-stream");
    const events = [...(await streamed.text()).matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
    expect(events[0]).toMatchObject({ method: "notifications/progress", params: { progressToken: "p" } });
    expect(events.at(-1).result.structuredContent.findings).toBeInstanceOf(Array);
  });
});
