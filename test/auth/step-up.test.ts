import { InsufficientScopeError, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { workingChange } from "../resources/working-specs.ts";
import { connectClient, simulate } from "../support/harness.ts";
import { startHost } from "../support/host.ts";
import { postMessage, serve, Visitor } from "../support/remote.ts";

const PROPOSE = "fabric_propose_change";
const OPEN = { EQUINIX_MCP_TOOLSETS: "default,operate,provision" };
const EVERY_LEVEL = "fabricViewer fabricOperator fabricManager";

async function start(env = {}) {
  const simulator = await simulate();
  const [update, create] = [workingChange(simulator, "network_update"), workingChange(simulator, "network_create")];
  const plan = { change_type: "plan", spec: { steps: [update, create].map((step, n) => ({ id: `s${n}`, ...step })) } };
  const changes: Record<string, any> = { update, create, plan };
  return { simulator, changes, ...(await serve(simulator, { ...OPEN, ...env })) };
}

test("a host asks for the lowest level, then for the one that a refused call needs, and only once", async () => {
  const { url, simulator, changes } = await start();
  const { kept, authProvider } = await startHost();
  const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
  const visitor = new Visitor(url);
  async function approve(level: string) {
    const page = await visitor.open(kept.address, simulator.accounts.admin);
    const { leftFor } = await visitor.submit(page, { decision: "approve", level });
    await transport().finishAuth(leftFor!.searchParams);
    return page.text;
  }
  await expect(connectClient(transport(), { era: "modern" })).rejects.toThrow();
  expect(kept.address.searchParams.get("scope")).toBe("fabricViewer");
  await approve("fabricViewer");

  const { call, refused } = await connectClient(transport(), { era: "modern" });
  await expect(call(PROPOSE, changes.create)).rejects.toThrow(UnauthorizedError);
  expect(kept.address.searchParams.get("scope")).toBe("fabricViewer fabricManager");
  expect(await approve("fabricOperator")).toMatch(/asks for.{0,20}fabricManager/);

  expect((await call(PROPOSE, changes.update)).confirm_token).toBeTypeOf("string");
  expect((await refused(PROPOSE, changes.create)).error).toBe("refused_by_level");
});

test.each([
  ["fabricViewer", "update", "fabricOperator"],
  ["fabricViewer", "plan", "fabricManager"],
  ["fabricOperator", "create", "fabricManager"],
  ["fabricOperator", "plan", "fabricManager"],
])("at %s, a 403 for the %s names %s", async (level, change, requiredScope) => {
  const { connect, changes } = await start();
  const { call } = await connect("admin", { level, era: "modern", request: { scope: "fabricViewer" } });
  const error = await call(PROPOSE, changes[change]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InsufficientScopeError);
  expect(error).toMatchObject({ requiredScope });
});

test("a confirmation, which is not a plain call, is challenged too", async () => {
  const { call } = await (await start()).connect("admin", { era: "modern", request: { scope: "fabricViewer" } });
  await expect(call("fabric_confirm_change", { confirm_token: "any" })).rejects.toThrow(InsufficientScopeError);
});

test.each([
  ["speaks a 2025 revision", "legacy", "fabricViewer"],
  ["named no level", "modern", undefined],
  ["named every level", "modern", EVERY_LEVEL],
] as const)("a client that %s gets the tool's refusal, with the challenge beside it", async (_, era, scope) => {
  const { url, connect, changes } = await start();
  const { refused, token } = await connect("admin", { era, request: { scope } });
  expect((await refused(PROPOSE, changes.create)).error).toBe("refused_by_level");
  const params = { name: PROPOSE, arguments: changes.create };
  const { headers } = await postMessage(url, token, { id: 1, method: "tools/call", params });
  expect(headers.get("www-authenticate")).toMatch(/^Bearer error="insufficient_scope", .*scope="fabricManager"$/);
});

test.each([
  ["the operator's cap", { EQUINIX_MCP_LEVEL: "fabricOperator" }, "fabricOperator", "create", "refused_by_level"],
  ["the cap, two levels up", { EQUINIX_MCP_LEVEL: "fabricOperator" }, "fabricViewer", "create", "refused_by_level"],
  ["no writing toolset", { EQUINIX_MCP_TOOLSETS: "default" }, "fabricViewer", "create", "refused_by_toolset"],
  ["its toolset", { EQUINIX_MCP_TOOLSETS: "default,provision" }, "fabricViewer", "update", "refused_by_level"],
])("there is no challenge where %s is the cause", async (_, env, level, change, error) => {
  const { url, connect, changes } = await start(env);
  const { refused, token } = await connect("admin", { level, era: "modern", request: { scope: "fabricViewer" } });
  expect((await refused(PROPOSE, changes[change])).error).toBe(error);
  const params = { name: PROPOSE, arguments: changes[change] };
  const { headers } = await postMessage(url, token, { id: 1, method: "tools/call", params });
  expect(headers.get("www-authenticate")).toBeNull();
});
