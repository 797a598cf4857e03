import { describe, expect, test } from "vitest";
import { NETWORK } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";
import { serveCompany } from "../support/company.ts";
import { authorizationRequest, connectWithToken, databaseOf, postMessage, register } from "../support/remote.ts";
import { IN_BROWSER } from "../web/change-site.ts";

const MINUTE = 60_000;
const SIGN_IN = "/account/sign-in";

/** A person with a client and a change to approve, and an export to fetch, whose hourly check is two minutes overdue. */
async function overdue(env = {}) {
  const site = await serveCompany({ ...IN_BROWSER, ...env });
  const { url, simulator } = site;
  const { token, visitor } = await site.tokenOf("admin", { level: "fabricManager" });
  const mcp = await connectWithToken(url, token);
  await mcp.call("fabric_search", { resource: "metros" });
  skipAhead(53 * MINUTE);
  const file = await mcp.call("fabric_export", {
    tool: "fabric_search",
    arguments: { resource: "ports" },
    format: "csv",
  });
  const changePage = await visitor.visit((await mcp.change(NETWORK)).review_url);
  const clientPage = await visitor.visit(authorizationRequest(url, (await register(url)).client_id).address);
  skipAhead(9 * MINUTE);
  const db = await databaseOf(site.env);
  return {
    ...site,
    token,
    client: (decision = "approve") => visitor.submit(clientPage, { decision, level: "fabricManager" }),
    change: (decision = "approve") => visitor.submit(changePage, { decision }),
    download: () => visitor.visit(file.url),
    done: async () => ({
      grants: (await db.selectFrom("grants").select("id").execute()).length,
      writes: simulator.requests.filter(({ operation, dryRun }: any) => operation === "createNetwork" && !dryRun)
        .length,
    }),
  };
}

const slowly = () => new Promise((resolve) => setTimeout(resolve, 200));

describe.each(["client", "change", "download"] as const)("a %s, when the person's check is overdue", (act) => {
  test("is kept from someone whom the provider has disabled", async () => {
    const site = await overdue();
    delete site.provider.people.admin;
    site.provider.before = slowly;
    const page = await site[act]();
    expect([new URL(page.url).pathname, page.leftFor]).toEqual([SIGN_IN, undefined]);
    if (act !== "download") expect(page.text).toContain("what you last pressed was not done");
    expect(await site.done()).toEqual({ grants: 1, writes: 0 });
  });

  test("waits out a provider that is down, and then works", async () => {
    const site = await overdue();
    site.provider.before = (ctx: any) => Object.assign(ctx, { status: 503 }) && false;
    const page = await site[act]();
    expect([page.status, page.text]).toEqual([503, expect.stringMatching(/Nothing was done.*not answering/s)]);
    expect(await site.done()).toEqual({ grants: 1, writes: 0 });
    site.provider.before = undefined;
    skipAhead(11_000);
    const again = await site[act]();
    if (act === "client") expect(again.leftFor?.searchParams.has("code")).toBe(true);
    if (act === "change") await expect.poll(site.done, { timeout: 30_000 }).toEqual({ grants: 1, writes: 1 });
    if (act === "download") expect(again.headers.get("content-type")).toContain("csv");
  });
});

test("someone whose new address is off the list downloads nothing", async () => {
  const { provider, download } = await overdue({ EQUINIX_MCP_ALLOWED_USERS: "admin@example.com" });
  provider.people.admin.email = "sales@example.com";
  provider.before = slowly;
  expect(new URL((await download()).url).pathname).toBe(SIGN_IN);
});

test("saying no needs no check", async () => {
  const { provider, client, change } = await overdue();
  provider.before = (ctx: any) => Object.assign(ctx, { status: 503 }) && false;
  expect((await client("refuse")).leftFor?.searchParams.get("error")).toBe("access_denied");
  expect((await change("decline")).text).toContain("Declined");
});

test.each([
  ["is disabled", (people: any) => delete people.admin],
  ["has a new address that is off the list", (people: any) => Object.assign(people.admin, { email: "a@example.com" })],
])("a call that needs nothing from Fabric is refused once the person %s", async (_, alter) => {
  const { url, provider, tokenOf } = await serveCompany({
    ...IN_BROWSER,
    EQUINIX_MCP_ALLOWED_USERS: "admin@example.com",
  });
  const { token } = await tokenOf("admin", { level: "fabricManager" });
  const params = { name: "fabric_get_change", arguments: {} };
  const status = async () => (await postMessage(url, token, { id: 1, method: "tools/call", params })).status;
  expect(await status()).toBe(200);
  alter(provider.people);
  skipAhead(55 * MINUTE);
  expect(await status()).toBe(401);
});

test("a provider that vouches for an address at sign-in only is named then, and nothing is kept", async () => {
  const { provider, pageOf, env } = await serveCompany({ EQUINIX_MCP_ALLOWED_USERS: "admin@example.com" });
  provider.alter = (_: unknown, grantType: string) => {
    if (grantType === "refresh_token") provider.people.admin = {};
  };
  const page = await pageOf();
  expect([page.status, page.text]).toEqual([403, expect.stringContaining("no verified address")]);
  expect(await (await databaseOf(env)).selectFrom("credentials").selectAll().execute()).toEqual([]);
});
