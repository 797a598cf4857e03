import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { skipAhead } from "../support/clock.ts";
import { ERAS, simulate } from "../support/harness.ts";
import {
  connectWithToken,
  databaseOf,
  obtainCode,
  postForm,
  postMessage,
  publishClient,
  register,
  STORES,
  serve,
  serveReplicas,
  statusFor,
  storeEnvironment,
  type Visited,
} from "../support/remote.ts";

const CONSENTS = "/account/consents";
const DAY = 86_400_000;
const grantIds = (page: Visited) => [...page.text.matchAll(/name="selected" value="([^"]+)"/g)].map(([, id]) => id!);
const count = async (db: any, table: string) => (await db.selectFrom(table).selectAll().execute()).length;

describe.for(STORES)("on $store", ({ store, skip }) => {
  const it = test.skipIf(skip);
  async function start() {
    const simulator = await simulate();
    const server = await serve(simulator, await storeEnvironment(store));
    return { simulator, ...server, db: await databaseOf(server.env) };
  }

  it("one or several clients are revoked, and only by their owner", async () => {
    const { url, signIn } = await start();
    const first = await signIn();
    const { visitor } = first;
    const mine = [
      first,
      await signIn("admin", { visitor }),
      await signIn("admin", { visitor }),
      await signIn("admin", { visitor }),
    ];
    const statuses = () => Promise.all(mine.map(({ token }) => statusFor(url, token)));
    const page = await visitor.visit(CONSENTS);
    expect(page.text.match(/>Never</g)).toHaveLength(4);
    const ids = grantIds(page).reverse();

    const stranger = (await signIn("other")).visitor;
    const theirs = await stranger.visit(CONSENTS);
    expect(grantIds(theirs)).toHaveLength(1);
    expect((await stranger.submit(theirs, { selected: ids })).text).toContain("Nothing was revoked");
    expect((await visitor.submit(page, { selected: ids, csrf: "forged" })).status).toBe(403);
    expect(await statuses()).toEqual([200, 200, 200, 200]);

    await visitor.submit(page, { grant: ids[0]!, selected: ids[3]! });
    const after = await visitor.submit(page, { selected: ids.slice(1, 3) });
    expect(await statuses()).toEqual([401, 401, 401, 200]);
    expect(after.text.match(/>Revoked</g)).toHaveLength(3);
    expect(after.text).not.toContain(">Never<");
  });

  it("an access token lasts an hour", async () => {
    const { url, signIn } = await start();
    const { token } = await signIn();
    skipAhead(50 * 60_000);
    expect(await statusFor(url, token)).toBe(200);
    skipAhead(11 * 60_000);
    expect(await statusFor(url, token)).toBe(401);
  });

  it.each([
    ["30 idle days", [29, 31], [200, 400]],
    ["90 days in all", [29, 29, 29, 4], [200, 200, 200, 400]],
  ])("a grant ends after %s", async (_, pauses, expected) => {
    const { url, signIn } = await start();
    let { clientId, tokens } = await signIn("admin", { clientId: await publishClient() });
    const statuses = [];
    for (const days of pauses) {
      skipAhead(days * DAY);
      const form = { grant_type: "refresh_token", client_id: clientId, refresh_token: tokens.refresh_token };
      tokens = await postForm(url, "/oauth/token", form);
      statuses.push(tokens.access_token ? await statusFor(url, tokens.access_token) : tokens.status);
    }
    expect(statuses).toEqual(expected);
  });

  it("the credential is erased with the last grant and sign-in", async () => {
    const { signIn, db } = await start();
    const { visitor } = await signIn();
    const page = await visitor.visit(CONSENTS);
    await visitor.submit(page, { selected: grantIds(page) });
    expect(await count(db, "credentials")).toBe(1);
    await visitor.submit({ ...page, url: "/account/sign-out" }, {});
    expect(await count(db, "credentials")).toBe(0);
  });

  it("a sweep removes what has expired, and nothing else", async () => {
    const { url, signIn, sweep, db } = await start();
    const { token, clientId } = await signIn();
    await register(url, { client_name: "Never approved" });
    await sweep();
    expect(await statusFor(url, token)).toBe(200);
    skipAhead(61 * DAY);
    await sweep();
    const left = await Promise.all(
      ["grants", "sign_ins", "credentials", "oauth_records"].map((table) => count(db, table)),
    );
    expect(left).toEqual([0, 0, 0, 1]);
    await signIn("admin", { clientId });
  });

  it("the last call's time is written once a minute at most", async () => {
    const { url, signIn, db } = await start();
    const { token } = await signIn();
    const afterCall = async () => {
      await statusFor(url, token);
      return (await db.selectFrom("grants").selectAll().executeTakeFirstOrThrow()).last_called_at!;
    };
    const first = await afterCall();
    skipAhead(1000);
    expect(await afterCall()).toBe(first);
    skipAhead(60_000);
    expect(await afterCall()).toBeGreaterThan(first + 60_000);
  });

  it("a copy of the database holds no token, cookie or credential", async () => {
    const { url, simulator, signIn, db, env } = await start();
    const { code, token, tokens, visitor } = await signIn("admin", { clientId: await publishClient() });
    const { client_secret } = await register(url, { token_endpoint_auth_method: "client_secret_basic" });
    const unredeemed = await obtainCode(url, simulator.accounts.admin, { visitor });
    await (await connectWithToken(url, token)).call("fabric_search", { resource: "metros" });

    const tables = await db.introspection.getTables();
    const rows = await Promise.all(
      tables.map(async ({ name }) => (await sql`select * from ${sql.table(name)}`.execute(db)).rows),
    );
    const folder = env.EQUINIX_MCP_DATA_DIR!;
    const files = readdirSync(folder).filter((name) => name.startsWith("data.sqlite"));
    const copy = JSON.stringify(rows) + files.map((name) => readFileSync(join(folder, name), "latin1")).join("");
    expect(copy).toContain("admin@example.com");
    const upstream = String(simulator.requests.at(-1)!.headers.authorization).replace("Bearer ", "");
    const secrets = [
      code,
      token,
      tokens.refresh_token,
      client_secret,
      unredeemed.form.code,
      upstream,
      SECRET_MARKER,
      "simulated-admin",
    ];
    for (const secret of [...secrets, ...visitor.cookies.values()]) expect(copy).not.toContain(secret);
    for (const { id_hash } of await db.selectFrom("oauth_records").selectAll().execute()) {
      expect(await statusFor(url, id_hash)).toBe(401);
    }
  });

  it("clients, grants and sign-ins survive a restart, but not a new secret or endpoint", async () => {
    const simulator = await simulate();
    const { url, env, proxy, replicas, signIn } = await serveReplicas(
      simulator,
      await storeEnvironment(store),
      serve,
      1,
    );
    const { token, clientId, visitor } = await signIn();
    await replicas[0]!.close();
    const restart = async (changes = {}) =>
      proxy.ports.splice(0, 1, (await serve(simulator, { ...env, ...changes })).port);

    const elsewhere = await simulate();
    await restart({ EQUINIX_API_ENDPOINT: elsewhere.url });
    expect(await statusFor(url, token)).toBe(401);
    await visitor.visit(CONSENTS);
    expect(elsewhere.requests).toEqual([]);

    await restart();
    await (await connectWithToken(url, token)).call("fabric_search", { resource: "metros" });
    expect((await visitor.visit(CONSENTS)).text).toContain("Granted");

    await restart({ EQUINIX_MCP_SECRET: "another secret, also 32 or more characters" });
    expect(await statusFor(url, token)).toBe(401);
    expect(await statusFor(url, (await signIn("admin", { clientId, visitor })).token)).toBe(200);
  });

  it("a credential that Equinix no longer accepts gives 401, and no replica sends it again", async () => {
    const simulator = await simulate();
    const { url, env, signIn } = await serveReplicas(simulator, await storeEnvironment(store), serve);
    const { token, visitor } = await signIn();
    simulator.disableAccount("admin");
    const search = { id: 1, method: "tools/call", params: { name: "fabric_search", arguments: { resource: "ports" } } };
    for (let n = 0; n < 4; n++) expect((await postMessage(url, token, search)).status).toBe(401);
    expect((await visitor.visit(CONSENTS)).url).toContain("/account/sign-in");
    expect(simulator.requests.filter(({ operation, status }) => operation === "token" && status !== 200)).toHaveLength(
      1,
    );
    expect(await count(await databaseOf(env), "credentials")).toBe(0);
  });
});

test.each(ERAS)("a refusal that comes during a streamed call also ends the grant (%s)", async (era) => {
  const simulator = await simulate();
  const { env, connect } = await serve(simulator);
  const { attempt } = await connect("admin", { era });
  simulator.disableAccount("admin");
  await attempt("fabric_search", { resource: "ports" }, { onprogress() {} }).catch(() => {});
  const db = await databaseOf(env);
  await expect.poll(() => count(db, "credentials"), { timeout: 30_000 }).toBe(0);
});

test.skipIf(process.platform === "win32")("the generated key and the database are their owner's alone", async () => {
  const { env } = await serve(await simulate());
  const folder = env.EQUINIX_MCP_DATA_DIR!;
  expect(readdirSync(folder)).toContain("secret.key");
  for (const name of readdirSync(folder)) expect(statSync(join(folder, name)).mode & 0o077, name).toBe(0);
});
