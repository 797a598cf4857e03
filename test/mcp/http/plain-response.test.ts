import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { ERAS, simulate } from "../../support/harness.ts";
import { postMessage, serve } from "../../support/remote.ts";

const MODERN = "2026-07-28";
const ENVELOPE = {
  [PROTOCOL_VERSION_META_KEY]: MODERN,
  [CLIENT_CAPABILITIES_META_KEY]: {},
  [CLIENT_INFO_META_KEY]: { name: "test", version: "1" },
};

function callIn(era: string, url: string, token: string, { id = 1, name, input, headers = {} }) {
  const routing = { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": name };
  const params = { name, arguments: input, _meta: era === "modern" ? ENVELOPE : undefined };
  return postMessage(
    url,
    token,
    { id, method: "tools/call", params },
    { ...(era === "modern" && routing), ...headers },
  );
}

const reading = (operation: string) => ({ name: "fabric_read", input: { operation } });

describe.each(ERAS)("plain calls of %s clients", (era) => {
  test("that use the same id each get their own reply, read as their own person", async () => {
    const simulator = await simulate({ connections: 2 });
    const { url, signIn } = await serve(simulator);
    const [admin, viewer] = [await signIn("admin"), await signIn("viewer")];
    simulator.inject({ operation: "getPorts", delayMs: 200 });
    const asked = [
      [admin, "getPorts"],
      [viewer, "getMetros"],
      [admin, "getStreams"],
    ];
    const responses = asked.map(([{ token }, operation]) =>
      callIn(era, url, token, { id: "same", ...reading(operation) }),
    );
    for (const [index, [person, operation]] of asked.entries()) {
      const { id, result } = await (await responses[index]).json();
      expect([id, result.structuredContent.operation]).toEqual(["same", operation]);
      expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
      const { user } = simulator.requests.find((request) => request.operation === operation);
      expect(user).toBe(person === admin ? "admin@example.com" : "viewer@example.com");
    }
  });

  test("are held to each grant's own level", async () => {
    const { url, signIn } = await serve(await simulate({ connections: 0 }), { EQUINIX_MCP_TOOLSETS: "core,mutate" });
    const errorAt = async (level: string) => {
      const { token } = await signIn("admin", { level });
      const { result } = await (await callIn(era, url, token, { name: "fabric_get_change", input: {} })).json();
      return result.structuredContent.error;
    };
    expect([await errorAt("fabricManager"), await errorAt("fabricViewer")]).toEqual([undefined, "refused_by_level"]);
  });

  test("get a protocol error under their own id, and are refused for a wrong header", async () => {
    const simulator = await simulate({ connections: 0 });
    const { url, signIn } = await serve(simulator);
    const { token } = await signIn();
    for (const wrong of [{ name: "no_such_tool" }, { name: "fabric_read", input: 7 }]) {
      const response = await callIn(era, url, token, { id: 41, ...wrong });
      expect(await response.json()).toMatchObject({ id: 41, error: { code: -32602 } });
    }
    const statusWith = async (headers) => (await callIn(era, url, token, { ...reading("getPorts"), headers })).status;
    expect(await statusWith({ "content-type": "text/plain" })).toBe(415);
    expect(await statusWith({ "mcp-protocol-version": "1999-01-01" })).toBe(400);
    if (era === "legacy") expect(await statusWith({ accept: "application/json" })).toBe(406);
    else for (const name of ["mcp-name", "mcp-method"]) expect(await statusWith({ [name]: "other" })).toBe(400);
    expect(simulator.requests.filter(({ operation }) => operation === "getPorts")).toEqual([]);
  });
});

test("a cancellation ends the call of its own session, and no other with that id", async () => {
  const simulator = await simulate({ connections: 0 });
  const { url, signIn } = await serve(simulator);
  const { token } = await signIn();
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  async function startCall(operation: string) {
    const hello = await postMessage(url, token, { id: 0, method: "initialize", params });
    const headers = { "mcp-session-id": hello.headers.get("mcp-session-id") };
    const response = callIn("legacy", url, token, { id: 1, headers, ...reading(operation) });
    await simulator.waitFor((request) => request.operation === operation);
    return { headers, response };
  }
  simulator.inject({ operation: "getPorts", hang: true });
  simulator.inject({ operation: "getStreams", delayMs: 500 });
  const [cancelled, other] = [await startCall("getPorts"), await startCall("getStreams")];
  await postMessage(url, token, { method: "notifications/cancelled", params: { requestId: 1 } }, cancelled.headers);
  expect((await cancelled.response).status).toBe(202);
  expect((await (await other.response).json()).result.structuredContent.operation).toBe("getStreams");
});
