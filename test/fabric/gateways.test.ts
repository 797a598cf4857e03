import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { connect, environmentFor, simulate } from "../support/harness.ts";
import { serve } from "../support/remote.ts";

const PAGE = "<html><body>Blocked</body></html>";
const METROS = ["fabric_search", { resource: "metros" }] as const;
const PORTS = ["fabric_search", { resource: "ports" }] as const;

const NOT_EQUINIX = [
  ...[400, 401, 403, 404, 407, 408].map((status) => ({ status, body: PAGE })),
  { status: 403, body: "" },
  { status: 403, body: { message: "Forbidden" } },
  { status: 403, body: { error: "blocked_by_policy" } },
  { status: 404, body: { errorCode: "404", errorMessage: "No such route" } },
];

test.each(NOT_EQUINIX)("on stdio, %j at the token endpoint is a passing fault", async (fault) => {
  const simulator = await simulate({ connections: 0 });
  simulator.inject({ operation: "token", ...fault });
  const { call, refused } = await connect(simulator);
  expect(await refused(...METROS)).toMatchObject({
    error: "fabric_unavailable",
    message: expect.stringContaining(`proxy or gateway answered the token request with HTTP ${fault.status}`),
  });
  await call(...METROS);
});

test.each([
  { status: 400, body: { error_domain: "oauth", error_code: "S1003", error_message: "No" } },
  { status: 401, body: { errorDomain: "oauth", errorCode: "S1003", errorMessage: "No" } },
  { status: 403, body: [{ errorCode: "EQ-3000039", errorMessage: "No" }] },
  { status: 401, body: { fault: { faultstring: "No" } } },
  { status: 400, body: { error: "invalid_client" } },
])("%j is Equinix's own refusal, so the credentials are not sent again", async (fault) => {
  const simulator = await simulate({ connections: 0 });
  simulator.inject({ operation: "token", ...fault });
  const { refused } = await connect(simulator);
  for (const _ of [1, 2]) expect((await refused(...METROS)).error).toBe("credentials_refused");
  expect(simulator.requests).toHaveLength(1);
});

test.each([401, 403, 404, 407, 408])("a page with %i says nothing of a role or a resource", async (status) => {
  const simulator = await simulate({ connections: 0 });
  simulator.inject({ status, body: PAGE, times: 2 });
  const { refused } = await connect(simulator);
  expect(await refused(...METROS)).toMatchObject({ error: "fabric_unavailable", http_status: status });
});

test("doctor does not blame the secret for a gateway's page", async () => {
  const simulator = await simulate({ connections: 0 });
  simulator.inject({ operation: "token", status: 403, body: PAGE });
  const { status, stdout } = await runCli(["doctor"], environmentFor(simulator));
  expect([status, stdout]).toEqual([1, expect.stringContaining("A proxy or gateway answered")]);
  expect(stdout).not.toContain("client id and secret");
});

test("over HTTP, a gateway's answer ends no grant and erases no credential", async () => {
  const simulator = await simulate({ connections: 0 });
  const remote = await serve(simulator);
  const [first, second] = [await remote.connect(), await remote.connect()];
  for (const fault of NOT_EQUINIX) {
    simulator.expireTokens();
    simulator.inject({ operation: "token", ...fault });
    expect((await first.refused(...PORTS)).error).toBe("fabric_unavailable");
    await second.call(...PORTS);
  }
  await first.call(...PORTS);
});
