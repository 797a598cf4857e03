import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { MOST_KEPT_PRICES, sweepPrices } from "../../src/pricing/kept-prices.ts";
import { databaseLocation } from "../../src/server/data-dir.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { openDatabase } from "../../src/store/open.ts";
import { DAY_MS } from "../../src/util/time.ts";
import { ALWAYS, insightSetup } from "../insight/support.ts";
import { withBroker } from "../support/broker.ts";
import { skipAhead } from "../support/clock.ts";
import { connect, EVERY_TOOLSET, scratchDir, simulate } from "../support/harness.ts";
import { STORES, serve, storeEnvironment } from "../support/remote.ts";

const COST = "fabric_estimate_cost";
const SMALL = { connections: 8, healthy: true };

/** The filters of each price search so far, by property. */
const searchesOf = (simulator: any): Record<string, string[]>[] =>
  simulator.requests
    .filter(({ operation }) => operation === "searchPrices")
    .map(({ body }) => Object.fromEntries(body.filter.and.map(({ property, values }) => [property, values])));

async function counting(simulator: any, answering: Promise<any>) {
  const before = searchesOf(simulator).length;
  return { ...(await answering), searches: searchesOf(simulator).length - before };
}

/** Each question goes to a new server on one data folder. */
async function restarting(options: any = SMALL) {
  const simulator = await simulate(options);
  const folder = scratchDir();
  async function ask(args = {}, { env, account, upstream = simulator }: any = {}) {
    const { call, server } = await connect(upstream, { account, env: { EQUINIX_MCP_DATA_DIR: folder, ...env } });
    const answer = await counting(upstream, call(COST, args));
    await server.close();
    return answer;
  }
  return { simulator, folder, ask };
}

/** Puts every link on one local route. The first ones get these sizes, and the rest 1000 Mbps, which costs 180. */
async function oneRoute(sizes: number[], monthlyForSizes: number) {
  const setup = await insightSetup({ connections: 12, healthy: true });
  const { simulator, row } = setup;
  const { aSide, zSide, type } = row("prod-aws-pri");
  const links = simulator.estate.connections.filter(({ state }) => state !== "DEPROVISIONED");
  for (const [index, { uuid }] of links.entries())
    simulator.estate.update("connections", uuid, { aSide, zSide, type, bandwidth: sizes[index] ?? 1000 });
  const isShared = ({ body }) =>
    body.filter?.and?.some(({ property, values }) => property === "/connection/bandwidth" && values.length > 1);
  async function monthly() {
    const { groups } = await setup.call(COST, { group_by: "type" });
    return groups.find((group) => group.type === type);
  }
  return { simulator, isShared, monthly, total: monthlyForSizes + 180 * (links.length - sizes.length) };
}

describe("price searches", () => {
  test("take several bandwidths each, at most eight, and give each link its own price", async () => {
    const sizes = [10, 50, 200, 500, 1000, 2000, 5000, 10_000, 25_000, 50_000];
    const { simulator, monthly, total } = await oneRoute(
      sizes,
      40 + 60 + 90 + 130 + 180 + 260 + 340 + 420 + 900 + 1500,
    );
    expect((await monthly()).totals).toMatchObject([{ monthly_recurring: total }]);
    const counts = searchesOf(simulator).flatMap((search) => search["/connection/bandwidth"]?.length ?? []);
    expect(counts.sort()).toEqual([2, 8]);
  });

  const row = (price: number, connection?: any) => ({
    currency: "USD",
    charges: [{ type: "MONTHLY_RECURRING", price }],
    connection,
  });
  const elsewhere = { zSide: { accessPoint: { location: { metroCode: "XX" } } } };
  const otherProvider = { zSide: { accessPoint: { profile: { uuid: "another" } } } };
  test.each([
    ["names no bandwidth", { status: 200, body: { data: [row(7)] } }],
    ["is about another metro", { status: 200, body: { data: [row(7, { bandwidth: 50, ...elsewhere })] } }],
    ["is about another provider", { status: 200, body: { data: [row(7, { bandwidth: 50, ...otherProvider })] } }],
    ["is one page of several", { status: 200, body: { pagination: { total: 3 }, data: [row(7, { bandwidth: 50 })] } }],
    ["is a refusal", { status: 400 }],
  ])("when a shared answer %s, each product is asked about alone", async (_, fault) => {
    const { simulator, isShared, monthly, total } = await oneRoute([50], 60);
    simulator.inject({ operation: "searchPrices", match: isShared, ...fault });
    expect((await monthly()).totals).toMatchObject([{ monthly_recurring: total }]);
    const sizes = searchesOf(simulator).flatMap((search) => search["/connection/bandwidth"]?.toSorted().join() ?? []);
    expect(sizes.sort()).toEqual(["1000", "1000,50", "50"]);
  });

  test("start with the dearest", async () => {
    const { simulator, call, row } = await insightSetup({ connections: 60, healthy: true });
    const move = ({ uuid, zSide }, bandwidth: number, metroCode: string) =>
      simulator.estate.update("connections", uuid, {
        bandwidth,
        zSide: { accessPoint: { ...zSide.accessPoint, location: { metroCode } } },
      });
    move(row("prod-aws-pri"), 1, "XA");
    move(
      simulator.estate.connections.findLast(({ state }) => state !== "DEPROVISIONED"),
      400_000,
      "XB",
    );
    await call(COST);
    const metros = searchesOf(simulator).map(
      (search) => search["/connection/zSide/accessPoint/location/metroCode"]?.[0],
    );
    // Sixteen are in flight at once, and those can arrive in any order.
    expect(metros.length).toBeGreaterThan(32);
    expect(metros.slice(0, 16)).toContain("XB");
    expect(metros.slice(-16)).toContain("XA");
  });

  test("start gradually, so that Fabric refuses none", async () => {
    const { simulator, call } = await insightSetup({ connections: 20, healthy: true });
    const isSearch = ({ operation }) => operation === "searchPrices";
    // None is answered until eight have arrived, and any more than six in a burst would be refused.
    const gate = simulator.waitFor(() => simulator.requests.filter(isSearch).length >= 8);
    const beforeAnswers = gate.then(() => {
      simulator.setLimit(undefined);
      return simulator.counts().refused;
    });
    simulator.inject({ operation: "searchPrices", gate: beforeAnswers, times: ALWAYS });
    void simulator.waitFor(isSearch).then(() => simulator.setLimit({ kind: "token-bucket", perSecond: 6 }));
    expect((await call(COST)).totals_are_complete).toBe(true);
    expect(await beforeAnswers).toBe(0);
  });

  test("outlast a proposal's wait for a price", async () => {
    const env = { EQUINIX_MCP_PRICING_TIMEOUT_MS: "1" };
    const { call } = await insightSetup({ ...SMALL, priceLatencyMs: [20, 40] }, { env });
    expect((await call(COST)).totals_are_complete).toBe(true);
  });

  test("stop once many in a row have failed, and every item says why", async () => {
    const { simulator, call } = await insightSetup({ connections: 200, healthy: true });
    simulator.inject({ operation: "searchPrices", status: 403, times: ALWAYS });
    const { partial, totals, counts, findings } = await call(COST);
    expect([partial, totals, counts.items.unpriced]).toEqual([true, [], counts.items.total]);
    expect(findings.filter(({ reason }) => !reason.includes("403"))).toEqual([]);
    expect(searchesOf(simulator).length).toBeLessThan(40);
  });
});

test("with prices missing, the answer is partial and free items make no total of 0", async () => {
  const { simulator, call } = await insightSetup(SMALL);
  for (const { uuid } of simulator.estate.routers)
    simulator.estate.update("routers", uuid, { package: { code: "LAB" } });
  const match = ({ rawBody }) => !rawBody.includes("CLOUD_ROUTER_PRODUCT");
  simulator.inject({ operation: "searchPrices", match, status: 400, times: ALWAYS });
  const answer = await call(COST);
  expect(Object.keys(answer)[0]).toBe("partial");
  expect(answer.counts.items.priced_live).toBeGreaterThan(0);
  expect([answer.totals, answer.groups.flatMap(({ totals }) => totals)]).toEqual([[], []]);
});

describe("kept prices", () => {
  test("serve a new process for a day, also where Fabric lists none, until fresh reads them again", async () => {
    const { ask } = await restarting({ connections: 20 });
    const first = await ask();
    expect(first).toMatchObject({ partial: true, counts: { items: { unpriced: 1 } } });
    expect(first.prices_as_of).toBeUndefined();
    skipAhead(DAY_MS - 60_000);
    const { totals, groups, largest, counts } = first;
    expect(await ask()).toMatchObject({
      totals,
      groups,
      largest,
      counts,
      searches: 0,
      prices_as_of: expect.any(String),
    });
    skipAhead(120_000);
    expect((await ask()).searches).toBe(first.searches);
    expect([(await ask({ fresh: true })).searches, (await ask()).searches]).toEqual([first.searches, 0]);
  });

  test("are not used for a proposal, a quote or one resource", async () => {
    const simulator = await simulate(SMALL);
    const { call, propose } = withBroker(await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } }));
    await call(COST);
    const { name, location, package: size, account } = simulator.estate.routers[0];
    const [metro, code] = [location.metroCode, size.code];
    const data = [{ currency: "USD", charges: [{ type: "MONTHLY_RECURRING", price: 7 }] }];
    simulator.inject({ operation: "searchPrices", status: 200, body: { data }, times: ALWAYS });

    const spec = { name: "another", metro_code: metro, package: code, account_number: Number(account.accountNumber) };
    const proposal = await propose({
      change_type: "router_create",
      spec: { ...spec, notification_emails: ["noc@example.com"] },
    });
    const quote = await call(COST, { quote: { metro, router_package: code } });
    const { largest } = await call(COST, { resource: name });
    const prices = [proposal.price_context, quote, largest.find((line) => line.name === name)];
    expect(prices.map((price) => price.monthly_recurring)).toEqual([7, 7, 7]);
  });

  test.each([
    ["a refusal", { status: 400 }],
    ["a missing role", { status: 403 }],
    ["a reply with no list", { status: 200, body: {} }],
    ["a time-out", { hang: true }],
  ])("do not hold %s", async (_, fault) => {
    const { simulator, ask } = await restarting();
    let isFailing = true;
    const match = ({ rawBody }) => isFailing && rawBody.includes("CLOUD_ROUTER_PRODUCT");
    simulator.inject({ operation: "searchPrices", match, times: ALWAYS, ...fault });
    const env = "hang" in fault ? { EQUINIX_MCP_API_TIMEOUT_MS: "500" } : {};
    expect(await ask({}, { env })).toMatchObject({ partial: true, totals_are_complete: false });
    isFailing = false;
    const again = await ask();
    expect(again.totals_are_complete).toBe(true);
    const asked = searchesOf(simulator).slice(-again.searches);
    expect([...new Set(asked.map((search) => search["/type"][0]))]).toEqual(["CLOUD_ROUTER_PRODUCT"]);
  });

  test("leave the rate card to be read as it is now", async () => {
    const { simulator, ask } = await restarting();
    const match = ({ rawBody }) => rawBody.includes("CLOUD_ROUTER_PRODUCT");
    simulator.inject({ operation: "searchPrices", match, status: 200, body: { data: [] }, times: ALWAYS });
    const card = join(scratchDir(), "rates.yaml");
    for (const monthly of [9001, 9002]) {
      writeFileSync(card, `currency: USD\nrouters: [{ package: STANDARD, monthly: ${monthly} }]`);
      expect((await ask({}, { env: { EQUINIX_MCP_RATE_CARD: card } })).largest[0].monthly_recurring).toBe(monthly);
    }
  });

  test("belong to one person, one endpoint and one ready-made token, and hold no secret", async () => {
    const { simulator, ask, folder } = await restarting();
    const { searches } = await ask();
    const tokenFor = async ({ clientId, clientSecret }) => {
      const body = JSON.stringify({
        grant_type: "client_credentials",
        client_id: clientId,
        client_secret: clientSecret,
      });
      const reply = await fetch(`${simulator.url}/oauth2/v1/token`, { method: "POST", body });
      const EQUINIX_API_TOKEN = (await reply.json()).access_token;
      return { env: { EQUINIX_API_TOKEN, EQUINIX_API_CLIENTID: "", EQUINIX_API_CLIENTSECRET: "" } };
    };
    const tokens = [await tokenFor(simulator.accounts.admin), await tokenFor(simulator.accounts.viewer)];
    for (const other of [{ account: "viewer" }, { upstream: await simulate(SMALL) }, ...tokens])
      expect([(await ask({}, other)).searches, (await ask({}, other)).searches]).toEqual([searches, 0]);

    const database = await openDatabase({ file: join(folder, "data.sqlite") });
    onTestFinished(() => database.close());
    const stored = JSON.stringify(await database.db.selectFrom("prices").selectAll().execute());
    expect(stored).toContain("monthly_recurring");
    for (const secret of [simulator.accounts.admin.clientSecret, tokens[0].env.EQUINIX_API_TOKEN])
      expect(stored).not.toContain(secret);
  });

  test("are done without when the data folder cannot be opened, or their table is gone", async () => {
    const { ask, folder } = await restarting();
    const file = join(scratchDir(), "a-file");
    writeFileSync(file, "");
    const { totals } = await ask();
    const whole = { totals, totals_are_complete: true };
    expect(await ask({}, { env: { EQUINIX_MCP_DATA_DIR: join(file, "data") } })).toMatchObject(whole);

    const database = await openDatabase({ file: join(folder, "data.sqlite") });
    await database.db.schema.dropTable("prices").execute();
    await database.close();
    expect(await ask()).toMatchObject(whole);
  });
});

describe.for(STORES)("on $store", ({ store, skip }) => {
  const it = test.skipIf(skip);

  it("a second server uses a person's kept prices, and never another's", async () => {
    const [simulator, env] = [await simulate(SMALL), await storeEnvironment(store)];
    async function ask(account: any, args = {}) {
      const { call } = await (await serve(simulator, env)).connect(account);
      return counting(simulator, call(COST, args));
    }
    const { totals, searches } = await ask("admin");
    expect(await ask("admin", { fresh: true })).toMatchObject({ totals, searches });
    expect(await ask("admin")).toMatchObject({ totals, searches: 0 });
    expect(await ask("viewer")).toMatchObject({ totals, searches });
  });

  it("a sweep removes prices that are a day old, and the oldest beyond the bound", async () => {
    const database = await openDatabase(databaseLocation(parseSettings(await storeEnvironment(store))));
    onTestFinished(() => database.close());
    const { db } = database;
    const now = Date.now();
    const aged = (age: number) => ({
      person: "p",
      endpoint: "e",
      product_hash: `${age}`,
      price: "{}",
      read_at: now - age,
    });
    const oldest = async () => {
      await sweepPrices(db);
      return now - (await db.selectFrom("prices").select("read_at").orderBy("read_at").limit(1).execute())[0].read_at;
    };
    await db
      .insertInto("prices")
      .values([aged(DAY_MS), aged(DAY_MS - 600_000)])
      .execute();
    expect(await oldest()).toBe(DAY_MS - 600_000);
    for (let from = 0; from < MOST_KEPT_PRICES; from += 5000)
      await db
        .insertInto("prices")
        .values(Array.from({ length: 5000 }, (_, index) => aged(from + index)))
        .execute();
    expect(await oldest()).toBe(MOST_KEPT_PRICES - 1);
  });
});
