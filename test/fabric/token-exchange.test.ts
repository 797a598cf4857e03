import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, test } from "vitest";
import { EXCHANGE_SCOPE } from "../../src/simulator/index.ts";
import { runCli } from "../support/cli.ts";
import { skipAhead } from "../support/clock.ts";
import { connect, environmentFor, simulate } from "../support/harness.ts";

const [ISSUER, AUDIENCE] = ["https://ci.example.com", "fabric"];
const [trusted, another] = await Promise.all([generateKeyPair("ES256"), generateKeyPair("ES256")]);
const METROS = ["fabric_search", { resource: "metros" }] as const;
const exchanges = (simulator: any) => simulator.requests.filter(({ path }: any) => /^\/(use|v1)\/token/.test(path));

const idToken = (claims = {}, key = trusted.privateKey) =>
  new SignJWT({ iss: ISSUER, aud: AUDIENCE, sub: "viewer", exp: Math.floor(Date.now() / 1000) + 300, ...claims })
    .setProtectedHeader({ alg: "ES256" })
    .sign(key);

async function start(token?: string) {
  const simulator = await simulate();
  simulator.trustProvider({ issuer: ISSUER, audience: AUDIENCE, keys: { keys: [await exportJWK(trusted.publicKey)] } });
  const env = {
    EQUINIX_TOKEN_EXCHANGE_SCOPE: EXCHANGE_SCOPE,
    EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN: token ?? (await idToken()),
  };
  return { simulator, env };
}

test("an id token is exchanged once, and comes before a ready token and an id and secret", async () => {
  const { simulator, env } = await start();
  const { call } = await connect(simulator, { env: { ...env, EQUINIX_API_TOKEN: simulator.issueToken("operator") } });
  await Promise.all([call(...METROS), call(...METROS)]);
  expect(simulator.requests.at(-1)!.user).toBe("viewer@example.com");
  expect(exchanges(simulator).map(({ path, headers }: any) => [path, headers.authorization])).toEqual([
    ["/use/token", undefined],
  ]);
});

test("a named variable is read in place of the usual one, and the other path can be chosen", async () => {
  const { simulator, env } = await start();
  const named = {
    EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN_ENV_VAR: "CI_ID_TOKEN",
    CI_ID_TOKEN: await idToken({ sub: "operator" }),
    EQUINIX_STS_ENDPOINT: `${simulator.url}/v1/token`,
  };
  await (await connect(simulator, { env: { ...env, ...named } })).call(...METROS);
  expect([exchanges(simulator)[0].path, simulator.requests.at(-1)!.user]).toEqual([
    "/v1/token",
    "operator@example.com",
  ]);
});

test.each([
  ["another key", {}, another.privateKey, "signature"],
  ["another issuer", { iss: "https://other.example.com" }, undefined, "issuer is not trusted"],
  ["another audience", { aud: "other" }, undefined, "aud"],
  ["an end in the past", { exp: 1 }, undefined, "exp"],
  ["a subject that has no roles", { sub: "guest" }, undefined, "no roles"],
])("an id token with %s is refused, and not sent again", async (_, claims, key, reason) => {
  const { simulator, env } = await start(await idToken(claims, key));
  const { refused } = await connect(simulator, { env });
  for (const _ of [1, 2]) {
    expect(await refused(...METROS)).toMatchObject({
      error: "credentials_refused",
      message: expect.stringContaining(reason),
      next_step: expect.stringContaining("get a new one"),
    });
    skipAhead(60_000);
  }
  expect(simulator.requests).toHaveLength(1);
});

test("the Fabric token is used to its end, though the id token expired long before", async () => {
  const { simulator, env } = await start();
  const { call, refused } = await connect(simulator, { env });
  await call(...METROS);
  skipAhead(58 * 60_000);
  await call(...METROS);
  skipAhead(3 * 60_000);
  expect((await refused(...METROS)).error).toBe("credentials_refused");
});

test("a conflict is repeated, and an outage or a gateway's page ends nothing", async () => {
  const { simulator, env } = await start();
  const { call, refused } = await connect(simulator, { env });
  for (const fault of [{ reset: true }, { html: true, status: 403 }, { status: 429 }, { body: {} }]) {
    simulator.inject({ operation: "token", ...fault });
    expect((await refused(...METROS)).error).toBe("token_service_unavailable");
    skipAhead(11_000);
  }
  simulator.inject({ operation: "token", status: 409, times: 2 });
  await call(...METROS);
});

test("a refusal that repeats the id token does not pass it on", async () => {
  const { simulator, env } = await start();
  const token = env.EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN;
  simulator.inject({ operation: "token", status: 400, body: { error: "bad", error_description: `Not ${token}` } });
  const error = await (await connect(simulator, { env })).refused(...METROS);
  expect(JSON.stringify(error)).not.toContain(token.slice(0, 40));
});

test("Terraform's scope alone leaves an id and secret in use", async () => {
  const simulator = await simulate();
  await (await connect(simulator, { env: { EQUINIX_TOKEN_EXCHANGE_SCOPE: EXCHANGE_SCOPE } })).call(...METROS);
  expect(simulator.requests.at(-1)!.user).toBe("admin@example.com");
});

test.each([
  [{ EQUINIX_TOKEN_EXCHANGE_SCOPE: "" }, "EQUINIX_TOKEN_EXCHANGE_SCOPE is required"],
  [{ EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN_ENV_VAR: "CI_ID_TOKEN" }, "names CI_ID_TOKEN, which is not set"],
  [{ EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN: "an-access-token" }, "must be an OpenID id token"],
  [{ EQUINIX_TOKEN_EXCHANGE_SUBJECT_TOKEN: "", EQUINIX_API_CLIENTID: "", EQUINIX_API_CLIENTSECRET: "" }, "no id token"],
])("%o stops the start", async (change, problem) => {
  const { simulator, env } = await start();
  const { status, stderr } = await runCli([], environmentFor(simulator, { env: { ...env, ...change } }));
  expect([status, stderr]).toEqual([2, expect.stringContaining(problem)]);
});

test("doctor says whom the id token names, or why it was refused", async () => {
  const { simulator, env } = await start();
  const doctor = (change = {}) => runCli(["doctor"], environmentFor(simulator, { env: { ...env, ...change } }));
  expect((await doctor()).stdout).toContain(`accepts them, as ${ISSUER}#viewer`);
  const refused = await doctor({ EQUINIX_TOKEN_EXCHANGE_SCOPE: "roleassignments:other" });
  expect([refused.status, refused.stdout]).toEqual([1, expect.stringMatching(/FAIL +Token exchange.*invalid_scope/)]);
});
