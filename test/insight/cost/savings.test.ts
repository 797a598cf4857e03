import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { DAY_MS } from "../../../src/util/time.ts";
import { withBroker } from "../../support/broker.ts";
import { connect, EVERY_TOOLSET } from "../../support/harness.ts";
import { during } from "../limits.ts";
import { ALWAYS, findingOf, insightSetup } from "../support.ts";

const COST = "fabric_estimate_cost";

async function setup(options: any = { connections: 20 }) {
  const estate = await insightSetup(options);
  const savings = (args = {}) => estate.call(COST, { show: "savings", fresh: true, ...args });
  const savingOf = async (name: string) => findingOf(await savings({ resource: name }), "saving", name);
  const carry = (name: string, traffic: any) =>
    estate.simulator.estate.setTraffic("connections", estate.row(name).uuid, traffic);
  return { ...estate, savings, savingOf, carry };
}

test("each planted saving is found with its amount, evidence and catch, and each decoy is passed over", async () => {
  const { savings, planted, simulator } = await setup();
  const answer = await savings();
  const cases = planted("cost").filter(({ kind }) => kind === "saving");
  expect(cases.length).toBeGreaterThan(5);
  for (const { name, reason } of cases) expect(findingOf(answer, "saving", name)?.reason, name).toBe(reason);

  const of = (name: string) => findingOf(answer, "saving", name);
  expect(of("dc-qinq-1")).toMatchObject({
    monthly_saving: 380,
    currency: "USD",
    project: "Production",
    connections: 0,
  });
  // A global link of 200 Mbps lists at 540, and its term takes a tenth off.
  expect(of("office-lan-pri")).toMatchObject({ monthly_saving: 486, peak_mbps: 0.4, measured_days: 30 });
  expect(of("office-lan-pri").catch).toMatch(/paired with office-lan-sec.*standby.*12-month term is owed until/);
  expect(of("london-frankfurt-pri")).toMatchObject({
    monthly_saving: 331.5,
    monthly_now: 663,
    currency: "GBP",
    catch: expect.stringContaining("24-month term"),
    propose: { spec: { bandwidth_mbps: 500 } },
  });
  expect(of("dc-router-1")).toMatchObject({ monthly_saving: 700, instead: { longer_term: 110 } });

  const kinds = ["z_side_port", "unmeasured_link", "needed_for_failover", "router_with_large_link"];
  const decoys = simulator.decoys.filter(({ kind }) => kinds.includes(kind));
  expect(decoys.map(({ name }) => of(name))).toEqual(kinds.map(() => undefined));
  // The lab's router is free, and is sold on no term.
  expect(of("sv-lab-router")).toBeUndefined();
});

test("savings come best first, count each resource once, and cost no price search when asked again", async () => {
  const { parts, call, simulator } = await setup({ connections: 200 });
  const pages = await parts(COST, { show: "savings" });
  const all = pages.flatMap(({ findings }) => findings);
  const amounts = all.map(({ monthly_saving }) => monthly_saving);
  expect(amounts).toEqual(amounts.toSorted((a, b) => b - a));
  expect(new Set(all.map(({ uuid }) => uuid)).size).toBe(pages[0].counts.savings.total);
  expect(all.filter((saving) => !saving.catch || !saving.next_step)).toEqual([]);
  expect(pages[0].total_savings).toHaveLength(3);
  for (const { currency, monthly_saving } of pages[0].total_savings) {
    const own = all.filter((saving) => saving.currency === currency);
    expect(own.reduce((sum, saving) => sum + saving.monthly_saving, 0)).toBeCloseTo(monthly_saving);
  }
  expect(countTokens(JSON.stringify(pages[0]))).toBeLessThan(4000);

  const { result: best, operations } = await during(simulator, () => call(COST, { show: "savings", top: 5 }));
  expect([best.findings, best.partial, best.total_savings]).toEqual([
    all.slice(0, 5),
    undefined,
    pages[0].total_savings,
  ]);
  expect(operations).not.toContain("searchPrices");
});

test("each kind of suggested change can be proposed, and is priced as the saving says", async () => {
  const { simulator } = await setup();
  const { call, propose } = withBroker(await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } }));
  const { findings } = await call(COST, { show: "savings" });
  for (const reason of ["oversized_link", "oversized_router", "longer_term"]) {
    const saving = findings.find((each) => each.reason === reason);
    expect((await propose(saving.propose)).price_context.monthly_recurring, reason).toBe(-saving.monthly_saving);
  }
});

test("a quiet leg is a standby while its partner carries traffic, and idle once neither does", async () => {
  const { savings, savingOf, carry } = await setup();
  carry("prod-aws-sec", { load: 0 });
  carry("prod-aws-pri", { load: 0.5 });
  expect(await savings({ resource: "prod-aws-sec" })).toMatchObject({
    findings: [],
    counts: { links: { standby: 1 } },
  });
  carry("prod-aws-pri", { load: 0 });
  expect(await savingOf("prod-aws-sec")).toMatchObject({ reason: "idle_link", monthly_saving: 180 });
});

test.each([
  ["bursts that hourly means hide", { load: 0.02, bursts: 0.9 }],
  ["drops", { load: 0.18, dropping: true }],
  ["no samples", { unmeasured: true }],
])("a link with %s is not oversized", async (_, traffic) => {
  const { savingOf, carry } = await setup();
  carry("london-frankfurt-pri", traffic);
  expect(await savingOf("london-frankfurt-pri")).toBeUndefined();
});

test("traffic that cannot be read, or that covers only hours, is never idle", async () => {
  const { savings, simulator } = await setup();
  const quiet = (direction: string) => ({
    name: `equinix.fabric.connection.bandwidth_${direction}.usage`,
    datapoints: [DAY_MS / 2, 0].map((ago) => ({
      endDateTime: new Date(simulator.now() - ago).toISOString(),
      value: 0,
    })),
  });
  const unmeasured = { findings: [], counts: { links: { unmeasured: 1 } } };
  simulator.inject({ operation: "searchMetrics", status: 200, body: { data: [quiet("rx"), quiet("tx")] }, times: 2 });
  expect(await savings({ resource: "office-lan-pri" })).toMatchObject(unmeasured);
  simulator.inject({ operation: "searchMetrics", status: 403, times: ALWAYS });
  expect(await savings({ resource: "office-lan-pri" })).toMatchObject({ ...unmeasured, partial: true });
});

test("waste with no price is listed with no amount, and is in no total", async () => {
  const { savings, simulator } = await setup();
  simulator.inject({ operation: "searchPrices", status: 200, body: { data: [] }, times: ALWAYS });
  const answer = await savings();
  expect(answer).toMatchObject({ partial: true, total_savings: [], savings_with_no_price: answer.findings.length });
  expect(findingOf(answer, "saving", "dc-qinq-1")).toMatchObject({
    monthly_saving: null,
    unpriced: expect.any(String),
  });
  expect([answer.counts.savings.longer_term, answer.terms_with_no_price > 0]).toEqual([undefined, true]);
});

test.each([
  ["connections that only Fabric's count shows", { operation: { connectionCount: 1 } }],
  ["another service than Fabric", { serviceCode: "IX" }],
  ["an unfinished order", { state: "PROVISIONING" }],
])("a port with %s is not unused", async (_, fields) => {
  const { savingOf, simulator, row } = await setup();
  simulator.estate.update("ports", row("dc-qinq-1").uuid, fields);
  expect(await savingOf("dc-qinq-1")).toBeUndefined();
});

test("an unused port names its partner, its token and its minimum term", async () => {
  const { savingOf, simulator, row } = await setup();
  for (const name of ["dc-qinq-1", "da-port-1"])
    simulator.estate.update("ports", row(name).uuid, { redundancy: { group: "7" } });
  const { uuid } = row("dc-qinq-1");
  simulator.estate.update("ports", uuid, {
    changeLog: { createdDateTime: new Date(simulator.now() - DAY_MS).toISOString() },
  });
  simulator.estate.update("serviceTokens", simulator.ids.aSideToken, (token: any) => {
    token.connection.aSide.accessPointSelectors[0].port = { uuid };
  });
  expect((await savingOf("dc-qinq-1")).catch).toMatch(/standby of da-port-1.*service token.*minimum term is owed/);
});

test("a router keeps its package if its routes are many or unknown, and is unused with no connection", async () => {
  const { savings, savingOf, simulator, row } = await setup();
  const prefixes = Array.from({ length: 220 }, (_, index) => `10.99.${index}.0/24`);
  simulator.estate.setAnnouncements(row("prod-aws-sec").uuid, prefixes);
  simulator.estate.refreshRoutes();
  expect(await savingOf("ny-router-1")).toMatchObject({ reason: "longer_term", monthly_saving: 110 });

  simulator.inject({ operation: "searchCloudRouterRoutes", status: 200, body: { data: [] }, times: ALWAYS });
  expect((await savings({ resource: "dc-router-1" })).counts.router_packages).toEqual({ total: 1, unknown: 1 });

  const { uuid: _, ...router } = row("ny-router-1");
  simulator.estate.add("routers", { ...router, name: "spare", connectionsCount: 0 });
  expect(await savingOf("spare")).toMatchObject({ reason: "unused_router", monthly_saving: 1100 });
});

test("yen do not outrank dollars by their number alone", async () => {
  const { savings, simulator } = await setup();
  const data = [{ currency: "JPY", charges: [{ type: "MONTHLY_RECURRING", price: 9000 }] }];
  const match = ({ rawBody }) => rawBody.includes('"SV1"');
  simulator.inject({ operation: "searchPrices", match, status: 200, body: { data }, times: ALWAYS });
  const ports = (await savings()).findings.filter(({ reason }) => reason === "unused_port");
  expect(ports.map(({ currency }) => currency).join()).toMatch(/^(USD,)+JPY/);
});

test("an oversized pair is resized whole, and its legs' savings add up to the proposal's", async () => {
  const { savings, carry, simulator, row } = await setup();
  const legs = ["prod-aws-pri", "prod-aws-sec"];
  for (const name of legs) carry(name, { load: 0.05 });
  const answer = await savings();
  const [first, second] = legs.map((name) => findingOf(answer, "saving", name));
  expect(first).toMatchObject({
    catch: expect.stringContaining("prod-aws-sec"),
    next_step: "Lower every leg to 200 Mbps.",
  });
  const { propose } = withBroker(await connect(simulator, { env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } }));
  expect(await propose(first.propose)).toMatchObject({
    summary: expect.stringMatching(/^Resize 2 legs of ".+" to 200 Mbps$/),
    price_context: { monthly_recurring: -(first.monthly_saving + second.monthly_saving) },
  });

  simulator.estate.update("connections", row("prod-aws-sec").uuid, { bandwidth: 50 });
  expect((await savings({ resource: "prod-aws-pri" })).findings[0].propose.change_type).toBe("connection_update");
});

test("an unused port says that it backs the account's own profile, with or without show", async () => {
  const { savingOf, call, simulator, row } = await setup();
  const ports = [{ type: "XF_PORT", uuid: row("dc-qinq-1").uuid }];
  simulator.estate.update("serviceProfiles", simulator.ids.ownProfile, { ports });
  expect((await savingOf("dc-qinq-1")).catch).toContain("backs your service profile Partner access");
  expect((await savingOf("dc-port-1")).catch).not.toContain("profile");
  const estimate = await call(COST, { resource: "dc-qinq-1" });
  expect(findingOf(estimate, "saving").catch).toContain("Partner access");

  simulator.inject({ operation: "getServiceProfiles", status: 403, times: ALWAYS });
  expect((await savingOf("dc-qinq-1")).catch).toMatch(/service profile of yours names it is unknown/);
});

test("two unused ports of a pair are not called each other's standby", async () => {
  const { savingOf, simulator, row } = await setup();
  for (const name of ["dc-qinq-1", "dc-port-1"])
    simulator.estate.update("ports", row(name).uuid, { redundancy: { group: "7" } });
  const { findings } = await (await connect(simulator)).call(COST, { show: "savings" });
  expect(findings.find(({ name }) => name === "dc-qinq-1").catch).toContain("dc-port-1, which is unused too");
  expect((await savingOf("dc-qinq-1")).catch).toContain("dc-port-1, which is unused too");
});
