// What someone who cannot sign in can do to those who can.
import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";
import {
  authorizationRequest,
  databaseOf,
  REDIRECT_URI,
  register,
  STORES,
  serve,
  storeEnvironment,
  Visitor,
} from "../support/remote.ts";

const CONSENTS = "/account/consents";

describe.each(["https://other.example.com/cb", "other-app://cb"])("a client that returns to %s", (redirect_uri) => {
  async function requestWith(change: Record<string, string | undefined>) {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const { client_id } = await register(url, { redirect_uris: [redirect_uri] });
    const visitor = new Visitor(url);
    const { address } = authorizationRequest(url, client_id, { redirect_uri, ...change });
    return { visitor, page: await visitor.open(address, simulator.accounts.admin) };
  }

  test.each([
    [{ prompt: "none" }, "login_required"],
    [{ response_type: "token" }, "unsupported_response_type"],
    [{ code_challenge: undefined, response_mode: "form_post" }, "invalid_request"],
  ])("is not reached by a link that shows no page: %o", async (change, error) => {
    const { page } = await requestWith(change);
    expect([page.status, page.leftFor, page.text.includes("<form")]).toEqual([400, undefined, false]);
    expect(page.text).toContain(error);
  });

  test("is told when the person refuses", async () => {
    const { visitor, page } = await requestWith({});
    expect((await visitor.submit(page, { decision: "refuse" })).leftFor?.searchParams.get("error")).toBe(
      "access_denied",
    );
  });
});

test("a registration cannot be large", async () => {
  const { url } = await serve(await simulate());
  expect(await register(url, { client_name: "n".repeat(50_000) })).toMatchObject({
    status: 400,
    error: "invalid_client_metadata",
  });
  expect((await register(url, { software_statement_of_its_own: "n".repeat(50_000) })).status).toBe(201);
});

test.each(["/oauth/register/", "/oauth/REGISTER"])("%s is no way round the limit on registering", async (path) => {
  const { url } = await serve(await simulate(), { EQUINIX_MCP_SIGN_INS_PER_MINUTE: "1" });
  await register(url);
  const body = JSON.stringify({ redirect_uris: [REDIRECT_URI] });
  const headers = { "content-type": "application/json" };
  expect((await fetch(new URL(path, url), { method: "POST", headers, body })).ok).toBe(false);
});

describe.for(STORES)("on $store", ({ store, skip }) => {
  const it = test.skipIf(skip);

  it("only the newest registrations that nobody approved are kept", async () => {
    const { url, env, signIn, sweep } = await serve(await simulate(), await storeEnvironment(store));
    const [approved, oldest] = [(await signIn()).clientId, (await register(url)).client_id];
    const db = await databaseOf(env);
    const expires_at = Date.now() + 7 * 24 * 3_600_000;
    for (let batch = 0; batch < 11; batch++) {
      const rows = Array.from({ length: 1000 }, (_, n) => ({
        id_hash: `${batch} ${n}`,
        kind: "Client",
        payload: "{}",
        expires_at: expires_at + batch * 1000 + n,
      }));
      await db.insertInto("oauth_records").values(rows).execute();
    }
    skipAhead(60_000);
    const newest = (await register(url)).client_id;
    await sweep();

    expect(await db.selectFrom("oauth_records").select("kind").where("kind", "=", "Client").execute()).toHaveLength(
      10_001,
    );
    const statusOf = async (id: string) => (await new Visitor(url).visit(authorizationRequest(url, id).address)).status;
    expect(await Promise.all([approved, oldest, newest].map(statusOf))).toEqual([200, 400, 200]);
  });

  it("wrong secrets for a client id do not shut out the person who uses it here", async () => {
    const simulator = await simulate();
    const { url, signIn } = await serve(simulator, await storeEnvironment(store));
    const { admin } = simulator.accounts;
    const guess = async (n: number) =>
      (await new Visitor(url).open(CONSENTS, { ...admin, clientSecret: `guess ${n}` })).status;
    await signIn();
    expect(await Promise.all([1, 2, 3].map(guess))).toEqual([401, 401, 401]);
    expect(await guess(4)).toBe(429);
    expect((await new Visitor(url).open(CONSENTS, admin)).status).toBe(200);
  });

  it("a stored secret that Equinix has stopped accepting is not tried without end", async () => {
    const simulator = await simulate();
    const { url, signIn } = await serve(simulator, await storeEnvironment(store));
    await signIn();
    simulator.inject({ operation: "token", status: 401, times: 100 });
    const statuses = [];
    for (let n = 0; n < 5; n++) statuses.push((await new Visitor(url).open(CONSENTS, simulator.accounts.admin)).status);
    expect(statuses).toEqual([401, 401, 401, 401, 429]);
  });

  it("a client whose name holds a NUL can be approved", async () => {
    const { signIn } = await serve(await simulate(), await storeEnvironment(store));
    const { visitor } = await signIn("admin", { clientName: "a\0b" });
    expect((await visitor.visit(CONSENTS)).text).toContain("a\\u0000b");
  });
});

test("behind a TLS proxy on this machine, one address does not use up everyone's allowance", async () => {
  const { port } = await serve(await simulate(), {
    EQUINIX_MCP_PUBLIC_URL: "https://mcp.example.com",
    EQUINIX_MCP_ALLOWED_USERS: "*",
    EQUINIX_MCP_SIGN_INS_PER_MINUTE: "1",
  });
  const statuses = [];
  for (const forwarded of ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"]) {
    const headers = { "x-forwarded-for": forwarded };
    statuses.push((await fetch(`http://127.0.0.1:${port}/oauth/jwks`, { headers })).status);
  }
  expect(statuses).toEqual([200, 429, 200]);
});
