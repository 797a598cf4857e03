import { describe, expect, test } from "vitest";
import { ERAS, simulate } from "../../support/harness.ts";
import { postMessage, register, serve, statusFor, statusWithHost, Visitor } from "../../support/remote.ts";

const PING = { id: 1, method: "ping" };

describe.each(ERAS)("%s clients", (era) => {
  test("read Fabric as the person, never as the operator and never with the MCP token", async () => {
    const simulator = await simulate();
    const { clientId, clientSecret } = simulator.accounts.admin;
    const server = await serve(simulator, { EQUINIX_API_CLIENTID: clientId, EQUINIX_API_CLIENTSECRET: clientSecret });
    const { call, token } = await server.connect("viewer", { era });
    expect((await call("fabric_search", { resource: "metros" })).total).toBeGreaterThan(0);
    const reads = simulator.requests.filter(({ operation }) => operation !== "token");
    expect(new Set(reads.map(({ user }) => user))).toEqual(new Set(["viewer@example.com"]));
    expect(JSON.stringify(simulator.requests)).not.toContain(token);
    expect(JSON.stringify(simulator.requests)).not.toContain(clientId);
  });

  test("can cancel a read", async () => {
    const simulator = await simulate();
    const server = await serve(simulator, { EQUINIX_MCP_METRICS_PORT: "0" });
    const { call } = await server.connect("admin", { era });
    simulator.inject({ operation: "getPorts", hang: true });
    const cancel = new AbortController();
    const pending = call("fabric_search", { resource: "ports" }, { signal: cancel.signal }).catch(() => "cancelled");
    await simulator.waitFor(({ operation }) => operation === "getPorts");
    cancel.abort();
    expect(await pending).toBe("cancelled");
    const metrics = async () => (await fetch(`http://127.0.0.1:${server.metricsPort}/metrics`)).text();
    await expect.poll(metrics, { timeout: 25_000 }).toContain('tool="fabric_search",outcome="cancelled"} 1');
  });
});

test("a reply that streams nothing is plain JSON", async () => {
  const { url, signIn } = await serve(await simulate());
  const response = await postMessage(url, (await signIn()).token, { id: 1, method: "tools/list" });
  expect(response.headers.get("content-type")).toContain("application/json");
});

test("a trailing slash in the URL does no harm", async () => {
  const { url, signIn } = await serve(await simulate());
  expect(await statusFor(`${url}/`, (await signIn()).token)).toBe(200);
});

test("another Host or Origin is refused, except by the probes", async () => {
  const { url, signIn } = await serve(await simulate());
  const { token } = await signIn();
  for (const path of ["/fabric", "/account/sign-in", "/.well-known/oauth-authorization-server"]) {
    expect(await statusWithHost(new URL(path, url), "rebound.example.com")).toBe(403);
  }
  for (const path of ["/healthz", "/readyz"])
    expect(await statusWithHost(new URL(path, url), "pod.example.com")).toBe(200);
  for (const origin of ["https://other.example.com", "null", "http://127.0.0.1.example.com"]) {
    expect((await postMessage(url, token, PING, { origin })).status).toBe(403);
  }
  expect((await postMessage(url, token, PING, { origin: new URL(url).origin })).status).toBe(200);
});

test("bad requests get a clear refusal, and the server carries on", async () => {
  const { url, signIn } = await serve(await simulate());
  const { token, visitor } = await signIn();
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const post = async (body: any, more = {}) =>
    (await fetch(url, { method: "POST", headers: { ...headers, ...more }, body, duplex: "half" } as any)).status;
  const large = JSON.stringify({ jsonrpc: "2.0", ...PING, params: { filler: "x".repeat(1024 * 1024) } });
  expect(await post(large)).toBe(413);
  expect(await post(new Blob([large]).stream())).toBe(413);
  for (const body of ["", "{", "null", "7", "[]", "{}", '{"result":1}']) expect(await post(body), body).toBe(400);
  expect(await post(JSON.stringify({ jsonrpc: "2.0", ...PING }), { "content-type": "text/plain" })).toBe(415);
  expect((await fetch(url, { headers })).status).toBe(405);
  expect((await visitor.submit(await visitor.visit("/account/consents"), { filler: "x".repeat(70_000) })).status).toBe(
    413,
  );
  expect(await statusFor(url, token)).toBe(200);
});

test("calls are limited for each person, across their clients", async () => {
  const { url, signIn } = await serve(await simulate(), { EQUINIX_MCP_CALLS_PER_MINUTE: "2" });
  const [first, second, other] = [await signIn(), await signIn(), await signIn("other")];
  expect([await statusFor(url, first.token), await statusFor(url, second.token)]).toEqual([200, 200]);
  const limited = await postMessage(url, first.token, PING);
  expect([limited.status, Number(limited.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect(await statusFor(url, other.token)).toBe(200);
  const cancellation = { method: "notifications/cancelled", params: { requestId: 1 } };
  expect((await postMessage(url, first.token, cancellation)).status).toBe(202);
});

test("sign-ins and registrations are limited for each address", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator, { EQUINIX_MCP_SIGN_INS_PER_MINUTE: "1" });
  const signIn = () => new Visitor(url).open("/account/consents", simulator.accounts.admin);
  const replies = [await register(url), await signIn(), await register(url), await signIn()];
  expect(replies.map(({ status, headers }) => [status, headers.has("retry-after")])).toEqual([
    [201, false],
    [200, false],
    [429, true],
    [429, true],
  ]);
});

test.each([
  ["no proxy is trusted", "", ["192.0.2.1", "192.0.2.2"], true],
  ["the proxy names two clients", "127.0.0.0/8", ["192.0.2.1", "192.0.2.2"], false],
  ["a client adds a claim of its own", "127.0.0.1", ["192.0.2.1", "192.0.2.2, 192.0.2.1"], true],
  ["there are two proxies", "127.0.0.1, 10.0.0.0/8", ["192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1"], false],
  ["both are in one IPv6 /64", "127.0.0.1", ["2001:db8::1", "2001:db8::2"], true],
])("X-Forwarded-For when %s", async (_, proxies, claims, shared) => {
  const { url } = await serve(await simulate(), {
    EQUINIX_MCP_SIGN_INS_PER_MINUTE: "1",
    EQUINIX_MCP_TRUSTED_PROXIES: proxies,
  });
  const statuses = [];
  for (const claim of claims) {
    statuses.push((await fetch(new URL("/oauth/jwks", url), { headers: { "x-forwarded-for": claim } })).status);
  }
  expect(statuses).toEqual([200, shared ? 429 : 200]);
});

test("metrics count calls, name nobody, and are not on the public port", async () => {
  const { url, metricsPort, connect } = await serve(await simulate(), { EQUINIX_MCP_METRICS_PORT: "0" });
  await (await connect()).call("fabric_search", { resource: "metros" });
  await statusFor(url, "unknown");
  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  expect(metrics).toContain('fabric_mcp_tool_calls_total{tool="fabric_search",outcome="ok"} 1');
  expect(metrics).toContain('fabric_mcp_responses_total{status="401"} 1');
  expect(metrics).not.toContain("example.com");
  expect((await fetch(new URL("/metrics", url))).status).toBe(404);
});
