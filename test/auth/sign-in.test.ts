import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { simulate } from "../support/harness.ts";
import {
  authorizationRequest,
  csrfOf,
  databaseOf,
  publishClient,
  register,
  STORES,
  serve,
  statusFor,
  storeEnvironment,
  Visitor,
} from "../support/remote.ts";

const CONSENTS = "/account/consents";
const tokenRequests = (simulator: any) => simulator.requests.filter((request: any) => request.operation === "token");

test("the person is who Equinix says, and pasted spaces do no harm", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  const { clientId, clientSecret } = simulator.accounts.viewer;
  const visitor = new Visitor(url);
  const form = await visitor.visit(CONSENTS);
  const before = [...visitor.cookies.values()];
  const page = await visitor.submit(form, {
    client_id: ` ${clientId}\t`,
    client_secret: `${clientSecret} `,
    person: "admin@example.com",
  });
  expect(page.text).toContain("viewer@example.com");
  expect([...visitor.cookies.values()]).not.toEqual(before);
});

test("a wrong secret is explained and never shown again", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  const page = await new Visitor(url).open(CONSENTS, { ...simulator.accounts.admin, clientSecret: "mistyped-secret" });
  expect(page.status).toBe(401);
  expect(page.text).toContain("Equinix did not accept");
  expect(page.text).not.toContain("mistyped-secret");
});

describe.for(STORES)("on $store", ({ store, skip }) => {
  test.skipIf(skip)("too few failures reach Equinix to lock the user, even in parallel on two servers", async () => {
    const simulator = await simulate();
    const env = await storeEnvironment(store);
    const servers = [await serve(simulator, env), await serve(simulator, env)];
    const attempt = (n: number, clientSecret: string) =>
      new Visitor(servers[n % 2]!.url).open(CONSENTS, { ...simulator.accounts.admin, clientSecret });
    const pages = await Promise.all(Array.from({ length: 8 }, (_, n) => attempt(n, `guess ${n}`)));
    expect(tokenRequests(simulator)).toHaveLength(3);
    expect(pages.filter(({ status, headers }) => status === 429 && headers.has("retry-after"))).toHaveLength(5);
    skipAhead(3_600_001);
    expect((await attempt(0, simulator.accounts.admin.clientSecret)).status).toBe(200);
  });
});

test("many sign-ins at once with one application all succeed", async () => {
  const simulator = await simulate({ latencyMs: 50 });
  const { url } = await serve(simulator);
  const pages = await Promise.all(
    Array.from({ length: 8 }, () => new Visitor(url).open(CONSENTS, simulator.accounts.admin)),
  );
  expect(pages.map(({ status }) => status)).toEqual(Array(8).fill(200));
});

test("a double click on Approve still reaches the client, with one grant", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  const visitor = new Visitor(url);
  const page = await visitor.open(authorizationRequest(url, await publishClient()).address, simulator.accounts.admin);
  const click = { decision: "approve", level: "fabricViewer" };
  const body = new URLSearchParams({ ...click, csrf: csrfOf(page) });
  await fetch(page.url, { method: "POST", body, headers: { cookie: visitor.cookieHeader }, redirect: "manual" });
  expect((await visitor.submit(page, click)).leftFor?.searchParams.has("code")).toBe(true);
  expect((await visitor.visit(CONSENTS)).text.match(/>Granted</g)).toHaveLength(1);
});

test("an outage at Equinix uses up no attempts", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  simulator.inject({ operation: "token", status: 503, times: 4 });
  const statuses = [];
  for (let n = 0; n < 5; n++) statuses.push((await new Visitor(url).open(CONSENTS, simulator.accounts.admin)).status);
  expect(statuses).toEqual([502, 502, 502, 502, 200]);
});

test("a gateway's page is not blamed on the secret, and uses up no attempts", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  for (const status of [401, 403, 404, 408]) {
    simulator.inject({ operation: "token", status, body: "<html>Blocked</html>" });
    const page = await new Visitor(url).open(CONSENTS, simulator.accounts.admin);
    expect([page.status, page.text]).toEqual([502, expect.stringContaining("A proxy or gateway answered")]);
  }
  expect((await new Visitor(url).open(CONSENTS, simulator.accounts.admin)).status).toBe(200);
});

test("only listed users sign in, and nothing is kept of the others", async () => {
  const simulator = await simulate();
  const { url, env } = await serve(simulator, { EQUINIX_MCP_ALLOWED_USERS: "Admin@Example.com, operator@example.com" });
  const refused = await new Visitor(url).open(CONSENTS, simulator.accounts.other);
  expect([refused.status, refused.text]).toEqual([403, expect.stringContaining("EQUINIX_MCP_ALLOWED_USERS")]);
  expect(await (await databaseOf(env)).selectFrom("credentials").selectAll().execute()).toEqual([]);
  expect((await new Visitor(url).open(CONSENTS, simulator.accounts.admin)).status).toBe(200);
});

test("taking a name off the list ends the access it had", async () => {
  const simulator = await simulate();
  const open = await serve(simulator);
  const { token, visitor } = await open.signIn("viewer");
  const { origin } = visitor;
  const strict = await serve(simulator, {
    ...open.env,
    EQUINIX_MCP_PUBLIC_URL: origin,
    EQUINIX_MCP_ALLOWED_USERS: "admin@example.com",
  });
  expect(await statusFor(open.url, token)).toBe(200);
  expect(await statusFor(`http://127.0.0.1:${strict.port}/fabric`, token)).toBe(401);
  expect((await visitor.visit(`http://127.0.0.1:${strict.port}${CONSENTS}`)).status).toBe(303);
});

test("a sign-in is remembered, so renewing is one click and the same grant", async () => {
  const simulator = await simulate();
  const { url, signIn } = await serve(simulator);
  const { visitor, clientId } = await signIn();
  const page = await visitor.visit(authorizationRequest(url, clientId).address);
  expect(page.text).toContain("Permission level");
  await signIn("admin", { visitor, clientId });
  expect((await visitor.visit(CONSENTS)).text.match(/>Granted</g)).toHaveLength(1);
});

test("renewing at a lower level ends the higher one", async () => {
  const { url, signIn } = await serve(await simulate(), { EQUINIX_MCP_TOOLSETS: "default,mutate" });
  const { token, visitor, clientId } = await signIn("admin", { level: "fabricManager" });
  const colleague = await signIn("operator", { clientId });
  const renewed = await signIn("admin", { visitor, clientId, level: "fabricViewer" });
  const statuses = [token, renewed.token, colleague.token].map((one) => statusFor(url, one));
  expect(await Promise.all(statuses)).toEqual([401, 200, 200]);
});

test("signing out on the approval page lets someone else approve", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  const visitor = new Visitor(url);
  const page = await visitor.open(
    authorizationRequest(url, (await register(url)).client_id).address,
    simulator.accounts.admin,
  );
  const stolen = new Map(visitor.cookies);
  await visitor.submit({ ...page, url: "/account/sign-out" }, { next: new URL(page.url).pathname });
  expect((await visitor.open(page.url, simulator.accounts.viewer)).text).toContain("viewer@example.com");

  for (const [name, value] of stolen) visitor.cookies.set(name, value);
  expect((await visitor.visit(CONSENTS)).url).toContain("/account/sign-in");
});

test.each(["https://other.example.com/", "//other.example.com/account/x", "/account/../oauth/token"])(
  "a sign-in does not go on to %s",
  async (next) => {
    const simulator = await simulate();
    const { url } = await serve(simulator);
    const page = await new Visitor(url).open(
      `/account/sign-in?${new URLSearchParams({ next })}`,
      simulator.accounts.admin,
    );
    expect(page.url).toBe(new URL(CONSENTS, url).href);
  },
);

test("behind https, cookies are secure and bound to the host", async () => {
  const env = { EQUINIX_MCP_PUBLIC_URL: "https://mcp.example.com", EQUINIX_MCP_ALLOWED_USERS: "*" };
  const { port } = await serve(await simulate(), env);
  const direct = `http://127.0.0.1:${port}`;
  const signInPage = await fetch(`${direct}/account/sign-in`);
  expect(signInPage.headers.get("set-cookie")).toMatch(/^__Host-fabric=.*HttpOnly; Secure; SameSite=Lax/);
  const { address } = authorizationRequest(direct, (await register(direct)).client_id, { resource: undefined });
  const cookies = (await fetch(address, { redirect: "manual" })).headers.getSetCookie();
  expect(cookies.length).toBeGreaterThan(0);
  for (const cookie of cookies) expect(cookie).toMatch(/secure; httponly/);
});

test("no page can be framed, run a script or be cached", async () => {
  const simulator = await simulate();
  const { url } = await serve(simulator);
  const visitor = new Visitor(url);
  const pages = [
    await visitor.visit("/account/sign-in"),
    await visitor.open(authorizationRequest(url, (await register(url)).client_id).address, simulator.accounts.admin),
    await visitor.visit(CONSENTS),
    await visitor.visit(authorizationRequest(url, "unknown").address),
    await visitor.visit("/nowhere"),
  ];
  expect(pages.map(({ status }) => status)).toEqual([200, 200, 200, 400, 404]);
  for (const { headers } of pages) {
    expect(headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect([headers.get("x-frame-options"), headers.get("cache-control")]).toEqual(["DENY", "no-store"]);
  }
});
