import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { OpenIdProvider } from "../../src/auth/company/openid-provider.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { runCli } from "../support/cli.ts";
import { skipAhead } from "../support/clock.ts";
import { answerFrom, CLIENT, START, serveCompany, signInAtCompany, startProvider } from "../support/company.ts";
import { ACCEPT, environmentFor, scratchDir, simulate } from "../support/harness.ts";
import {
  connectWithToken,
  databaseOf,
  postMessage,
  STORES,
  serve,
  serveEnvironment,
  signIn,
  spawnRemote,
  statusFor,
  storeEnvironment,
  Visitor,
} from "../support/remote.ts";

const CONSENTS = "/account/consents";
/** Late enough for the Fabric token to be renewed, and early enough for a host's own token. */
const RENEWAL_MS = 55 * 60_000;
const mainOf = ({ text }: { text: string }) => text.split("<main")[1]!.replaceAll("&#39;", "'");

async function search(url: string, token: string) {
  const params = { name: "fabric_search", arguments: { resource: "metros" } };
  const response = await postMessage(url, token, { id: 1, method: "tools/call", params });
  const body: any = await response.json();
  return { status: response.status, ...(body.result?.structuredContent ?? body) };
}

const credentialsIn = async (env: any) => (await databaseOf(env)).selectFrom("credentials").selectAll().execute();

test("each person's calls run as them, and an API application still signs in", async () => {
  const { url, simulator, provider, tokenOf, signIn } = await serveCompany();
  const people = [await tokenOf("viewer"), await tokenOf("operator"), await signIn("admin")];
  const users = [];
  for (const { token } of people) {
    expect((await search(url, token)).total).toBeGreaterThan(0);
    users.push(simulator.requests.at(-1).user);
  }
  expect(users).toEqual(["viewer@example.com", "operator@example.com", "admin@example.com"]);
  const secret = expect.stringMatching(/^[\w-]{43}$/);
  const checks = { code_challenge_method: "S256", code_challenge: secret, state: secret, nonce: secret };
  // This provider holds a refresh token back until consent is asked for.
  expect(provider.asked.slice(0, 2)).toMatchObject([checks, { ...checks, prompt: "consent" }]);
  expect(provider.asked[0].prompt).toBeUndefined();
});

test("Google is asked for a refresh token in its own way", async () => {
  const issuer = "https://accounts.google.com";
  // Nothing is requested: this stands in for the network.
  const fetch = async () => Response.json({ issuer, authorization_endpoint: `${issuer}/auth` });
  const provider = await OpenIdProvider.discover({ issuer, clientId: "a", clientSecret: "b", timeoutMs: 1000, fetch });
  const url = await provider.signInUrl("http://127.0.0.1/callback", { state: "s", nonce: "n", verifier: "v" }, false);
  expect(Object.fromEntries(url.searchParams)).toMatchObject({ scope: "openid email", access_type: "offline" });
});

test("a person is their subject: a new address keeps their clients, and their old one gives nobody these", async () => {
  const { provider, tokenOf, pageOf, simulator, url } = await serveCompany();
  await tokenOf("viewer", { clientName: "Their client" });
  expect((await new Visitor(url).open(CONSENTS, simulator.accounts.viewer)).text).toContain("No client has access");
  provider.people.viewer.email = "noc@example.com";
  provider.people.operator.email = "viewer@example.com";
  expect((await pageOf("operator")).text).toContain("No client has access");
  expect((await pageOf("viewer")).text).toMatch(/noc@example.com.*Their client/s);
});

test("the allow-list takes a verified address only", async () => {
  const { provider, pageOf, env } = await serveCompany({ EQUINIX_MCP_ALLOWED_USERS: "Admin@example.com" });
  const outcomeWith = async (claims: object) => {
    provider.people.viewer = claims;
    const page = await pageOf("viewer");
    return [page.status, /no verified address|may not use|No client has access/.exec(page.text)?.[0]];
  };
  const email = "admin@example.com";
  for (const claims of [{}, { email }, { email, email_verified: false }, { email, email_verified: "false" }])
    expect(await outcomeWith(claims)).toEqual([403, "no verified address"]);
  expect(await outcomeWith({ email: "viewer@example.com", email_verified: true })).toEqual([403, "may not use"]);
  expect(await credentialsIn(env)).toEqual([]);
  for (const claims of [
    { email, email_verified: true },
    { email, xms_edov: true },
  ])
    expect(await outcomeWith(claims)).toEqual([200, "No client has access"]);
});

test("an address that changes to one off the list ends the access at the next renewal", async () => {
  const { url, provider, tokenOf } = await serveCompany({ EQUINIX_MCP_ALLOWED_USERS: "admin@example.com" });
  const { token } = await tokenOf();
  provider.people.admin.email = "sales@example.com";
  skipAhead(RENEWAL_MS);
  await search(url, token);
  expect(await statusFor(url, token)).toBe(401);
});

describe.for(STORES)("with three replicas on $store", ({ store, skip }) => {
  test.skipIf(skip)("a rotating refresh token is never used twice, and disabling ends everything", async () => {
    const { replicas, simulator, provider, tokenOf, env } = await serveCompany(await storeEnvironment(store), 3);
    const grants = [await tokenOf(), await tokenOf()];
    const everywhere = () =>
      Promise.all(replicas.flatMap(({ direct }: any) => grants.map(({ token }) => search(direct, token))));
    await everywhere();
    // A slow provider keeps each refresh open while the other replicas want theirs.
    provider.before = () => new Promise((resolve) => setTimeout(resolve, 30));
    for (const _ of [1, 2]) {
      const before = provider.refreshes;
      simulator.expireTokens();
      expect((await everywhere()).map(({ total }) => total > 0)).toEqual(Array(6).fill(true));
      expect(provider.refreshes - before).toBe(3);
    }

    const db = await databaseOf(env);
    const tables = await db.introspection.getTables();
    const copy = JSON.stringify(
      await Promise.all(tables.map(({ name }) => sql`select * from ${sql.table(name)}`.execute(db))),
    );
    for (const secret of [...provider.refreshTokens, CLIENT.secret, SECRET_MARKER]) expect(copy).not.toContain(secret);

    delete provider.people.admin;
    skipAhead(RENEWAL_MS);
    expect(await search(replicas[0].direct, grants[0].token)).toMatchObject({
      status: 401,
      error_description: expect.stringContaining("disabled your account"),
    });
    expect((await everywhere()).map(({ status }) => status)).toEqual(Array(6).fill(401));
    expect((await grants[1].visitor.visit(CONSENTS)).url).toContain("/account/sign-in");
    expect(await credentialsIn(env)).toEqual([]);
  });
});

test("a lease that a dead replica left behind lapses", async () => {
  const { url, simulator, tokenOf, env } = await serveCompany();
  const { token } = await tokenOf();
  await (await databaseOf(env))
    .updateTable("credentials")
    .set({ refreshing_until: Date.now() + 200 })
    .execute();
  simulator.expireTokens();
  expect((await search(url, token)).total).toBeGreaterThan(0);
});

test("trouble at the provider or the token service ends nothing", async () => {
  const { url, simulator, provider, tokenOf } = await serveCompany();
  const { token, visitor } = await tokenOf();
  const answer = (status: number, body: unknown) => () => {
    provider.before = (ctx: any) => Object.assign(ctx, { status, body }) && false;
  };
  const exchange = (fault: object) => () => simulator.inject({ operation: "token", ...fault });
  const troubles: [() => void, string, string][] = [
    [
      () => (provider.before = (ctx: any) => ctx.req.socket.destroy() && false),
      "provider_unavailable",
      "connection was cut",
    ],
    [answer(503, { error: "invalid_grant" }), "provider_unavailable", "HTTP 503"],
    [answer(429, { error: "invalid_request" }), "provider_unavailable", "HTTP 429"],
    [answer(403, "<html>Blocked</html>"), "provider_unavailable", "HTTP 403"],
    [answer(200, "<html>Maintenance</html>"), "provider_unavailable", "HTTP 200"],
    [answer(400, { error: "temporarily_unavailable" }), "provider_unavailable", "temporarily_unavailable"],
    [answer(401, { error: "invalid_client" }), "provider_refused", "did not accept this server"],
    [() => (provider.alter = (body: any) => delete body.id_token), "provider_refused", "no id token"],
    [exchange({ reset: true }), "token_service_unavailable", "connection was cut"],
    [exchange({ status: 400, body: { error: "invalid_scope" } }), "exchange_refused", "invalid_scope"],
  ];
  for (const [begin, error, words] of troubles) {
    simulator.expireTokens();
    begin();
    expect(await search(url, token)).toMatchObject({ status: 200, error, message: expect.stringContaining(words) });
    expect((await visitor.visit(CONSENTS)).text).toContain("Granted");
    provider.before = provider.alter = undefined;
    skipAhead(11_000);
    expect((await search(url, token)).total).toBeGreaterThan(0);
  }
});

test("while the provider is down, the Fabric token is used to its end, and a scan asks once", async () => {
  const { url, simulator, provider, tokenOf } = await serveCompany();
  const { token } = await tokenOf();
  let asked = 0;
  provider.before = (ctx: any) => Object.assign(ctx, { status: 503, asked: asked++ }) && false;
  skipAhead(RENEWAL_MS);
  expect((await search(url, token)).total).toBeGreaterThan(0);
  skipAhead(60_000);
  simulator.expireTokens();
  const health = await (await connectWithToken(url, token)).attempt("fabric_check_health");
  expect(JSON.stringify(health)).toContain("sign-in provider is not answering");
  expect(asked).toBe(2);
});

test("a new sign-in does not revive the clients of one that the provider has ended", async () => {
  const { url, provider, tokenOf } = await serveCompany();
  const earlier = await tokenOf();
  await provider.endSignIns();
  const later = await tokenOf();
  expect((await search(url, earlier.token)).status).toBe(401);
  expect((await search(url, later.token)).total).toBeGreaterThan(0);
});

test.each(["company", "application"])("signing in again (%s) keeps the person's readings", async (way) => {
  const { url, simulator, tokenOf, signIn } = await serveCompany();
  const again = () => (way === "company" ? tokenOf() : signIn());
  const { call } = await connectWithToken(url, (await again()).token);
  const readsOfHealth = async () => {
    const before = simulator.counts().served;
    await call("fabric_check_health");
    return simulator.counts().served - before;
  };
  const [first, reused] = [await readsOfHealth(), await readsOfHealth()];
  expect(reused).toBeLessThan(first);
  await again();
  expect(await readsOfHealth()).toBe(reused);
});

test("one provider's refresh token is never sent to another", async () => {
  const { simulator, env, tokenOf, url } = await serveCompany();
  const { token } = await tokenOf();
  const other = await startProvider(simulator);
  const moved = await serve(simulator, { ...env, ...other.env, EQUINIX_MCP_PUBLIC_URL: new URL(url).origin });
  expect((await search(`http://127.0.0.1:${moved.port}/fabric`, token)).status).toBe(401);
});

test("a broken link is named at sign-in, and nothing is kept", async () => {
  const { provider, simulator, pageOf, env } = await serveCompany();
  const problemOf = async (role?: string) => mainOf(await pageOf(role));
  provider.alter = (body: any) => delete body.refresh_token;
  expect(await problemOf()).toMatch(/gave no refresh token.*offline_access/);
  provider.alter = (body: any, grantType: string) => grantType === "refresh_token" && delete body.id_token;
  expect(await problemOf()).toContain("gave no id token when the sign-in was renewed");
  provider.alter = undefined;
  expect(await problemOf("guest")).toMatch(/token service refused the id token: The subject has no roles/);
  simulator.trustProvider({ issuer: provider.issuer, audience: "another client", keys: provider.keys });
  expect(await problemOf()).toMatch(/token service refused.*aud.*Equinix administrator/);
  expect(await credentialsIn(env)).toEqual([]);
});

test("a provider that is down does not stop the start, and is asked again", async () => {
  const { provider, pageOf } = await serveCompany();
  provider.before = (ctx: any) => ctx.req.socket.destroy() && false;
  const page = await pageOf();
  expect([page.status, mainOf(page)]).toEqual([502, expect.stringContaining("not answering: the connection was cut")]);
  provider.before = undefined;
  expect((await pageOf()).status).toBe(200);
});

test("an answer counts once, in the browser that asked, with its own nonce and verifier", async () => {
  const { url, simulator, provider } = await serveCompany();
  const [visitor, another] = [new Visitor(url), new Visitor(url)];
  const answerWith = async (changes: Record<string, string>) => {
    const address = (await visitor.visit(START)).leftFor!;
    for (const [name, value] of Object.entries(changes)) address.searchParams.set(name, value);
    return answerFrom(address);
  };
  expect(mainOf(await visitor.visit(await answerWith({ nonce: "another" })))).toContain("nonce");
  expect(mainOf(await visitor.visit(await answerWith({ code_challenge: "c".repeat(43) })))).toContain("invalid_grant");
  expect(mainOf(await visitor.visit(await answerWith({ state: "another" })))).toContain("start it again");
  expect(mainOf(await visitor.visit(await answerWith({ prompt: "none" })))).toContain("refused the sign-in");

  const answer = await answerWith({ prompt: "consent" });
  expect(mainOf(await another.visit(answer))).toContain("began in another browser");
  expect((await visitor.visit(answer)).text).toContain("admin@example.com");
  // One exchange is the sign-in's. The other is the check that a page starts and does not wait for.
  await expect.poll(() => simulator.requests.length, { timeout: 30_000 }).toBe(2);
  // A reload must not spend the code again, for which this provider would end the sign-in.
  let requests = 0;
  provider.before = () => void requests++;
  expect([(await visitor.visit(answer)).url, requests]).toEqual([new URL(CONSENTS, url).href, 0]);
});

test("the audit record and the journal name the address, and the log holds no secret", async () => {
  const simulator = await simulate();
  const provider = await startProvider(simulator);
  const settings = { EQUINIX_MCP_LOG_LEVEL: "debug", EQUINIX_MCP_TOOLSETS: "default,mutate" };
  const server = await spawnRemote(simulator, { ...provider.env, ...settings });
  const visitor = new Visitor(server.url);
  await signInAtCompany(visitor);
  const { token } = await signIn(server.url, { clientId: "", clientSecret: "" }, { visitor, level: "fabricManager" });
  const { call } = await connectWithToken(server.url, token, { onForm: () => ACCEPT });
  const spec = { type: "EVPLAN", name: "lan", scope: "GLOBAL", notification_emails: ["noc@example.com"] };
  const { confirm_token } = await call("fabric_propose_change", { change_type: "network_create", spec });
  await call("fabric_confirm_change", { confirm_token });
  await server.close();

  const who = { person: `${provider.issuer}#admin`, address: "admin@example.com" };
  expect(
    JSON.parse(
      server
        .stderr()
        .split("\n")
        .find((line) => line.includes('"msg":"call"'))!,
    ),
  ).toMatchObject(who);
  expect(JSON.parse((await runCli(["journal", "--json"], server.env)).stdout)).toMatchObject(who);
  expect((await runCli(["journal"], server.env)).stdout).toContain(" admin@example.com ");
  for (const secret of [...provider.refreshTokens, CLIENT.secret, SECRET_MARKER, "eyJ"])
    expect(server.stderr()).not.toContain(secret);
});

test("half the settings stop the start, and the error names the rest", async () => {
  const simulator = await simulate();
  const { env } = await startProvider(simulator);
  for (const [name, value] of Object.entries(env)) {
    await expect(serve(simulator, { ...env, [name]: "" })).rejects.toThrow(`half set up. Set ${name} too`);
    await expect(serve(simulator, { [name]: value })).rejects.toThrow(`or remove ${name}.`);
  }
  const plain = serveEnvironment(simulator, { ...env, EQUINIX_MCP_OIDC_ISSUER: "http://login.example.com" });
  const { status, stderr } = await runCli(["serve", "--port", "0"], plain);
  expect([status, stderr]).toEqual([2, expect.stringContaining("EQUINIX_MCP_OIDC_ISSUER must be an https URL")]);
});

test("doctor checks each link, from inside and from outside", async () => {
  const { url, env, simulator, provider } = await serveCompany();
  const doctor = async (changes = {}, ...args: string[]) =>
    (await runCli(["doctor", ...args], { ...env, ...changes })).stdout;
  expect(await doctor()).toMatch(/ok +Provider:.*ok +Provider's client.*ok +Token service.*callback.*Nothing failed/s);
  const wrong = { EQUINIX_MCP_OIDC_CLIENT_SECRET: "mistyped", EQUINIX_STS_ENDPOINT: `${simulator.url}/v2/token` };
  expect(await doctor(wrong)).toMatch(/FAIL +Provider's client.*OIDC_CLIENT_SECRET.*FAIL +Token service.*2 failed/s);
  const renamed = provider.issuer.replace("127.0.0.1", "localhost");
  provider.before = (ctx: any) => void Object.assign(ctx.req.headers, { host: new URL(provider.issuer).host });
  expect(await doctor({ EQUINIX_MCP_OIDC_ISSUER: renamed })).toMatch(/FAIL +Provider:.*issuer does not match/);
  expect(await doctor({}, "--url", url.replace("127.0.0.1", "localhost"))).toMatch(
    /ok +Company sign-in.*Nothing failed/s,
  );
});

test("the OpenID library is loaded by nothing but a company sign-in", async () => {
  const simulator = await simulate();
  const { env: company } = await startProvider(simulator);
  /** Node's coverage report lists every file that a process ran. */
  async function loadsLibrary(run: (env: Record<string, string>) => Promise<unknown>) {
    const folder = scratchDir();
    await run({ NODE_V8_COVERAGE: folder });
    const scripts = readdirSync(folder).flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result);
    const files = scripts
      .filter(({ url }) => url.includes("/dist/"))
      .map(({ url }) => readFileSync(new URL(url), "utf8"));
    expect(files.length).toBeGreaterThan(1);
    return files.some((text) => text.includes("openid-client/v"));
  }
  const opening = (path: string) => async (env: Record<string, string>) => {
    const server = await spawnRemote(simulator, { ...company, ...env });
    await new Visitor(server.url).visit(path);
    await server.close();
  };
  expect(await loadsLibrary((env) => runCli([], environmentFor(simulator, { env })))).toBe(false);
  expect(await loadsLibrary(opening(CONSENTS))).toBe(false);
  expect(await loadsLibrary(opening(START))).toBe(true);
});
