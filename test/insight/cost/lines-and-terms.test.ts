import { expect, test } from "vitest";
import { brokerOptions, withBroker } from "../../support/broker.ts";
import { connect } from "../../support/harness.ts";
import { during } from "../limits.ts";
import { findingOf, insightSetup } from "../support.ts";

const COST = "fabric_estimate_cost";

test("every cost line is listed once with its project, adds up to the totals, and later pages cost no request", async () => {
  const { call, parts, simulator, row } = await insightSetup({ connections: 200 });
  simulator.estate.update("connections", row("prod-aws-pri").uuid, { direction: "INCOMING" });
  const first = await call(COST, { group_by: "item" });
  const { result: rest, operations } = await during(simulator, () =>
    parts(COST, { group_by: "item" }, first.next_cursor),
  );
  expect(operations).toEqual([]);
  const findings = [first, ...rest].flatMap((page) => page.findings);
  expect(findings.length).toBeGreaterThan(200);
  expect([findings.length, new Set(findings.map(({ uuid }) => uuid)).size]).toEqual(
    Array(2).fill(first.counts.items.total),
  );
  expect(new Set(findings.map(({ project }) => project))).toEqual(new Set(["Production", "Staging", "Analytics"]));
  expect(first.totals).toHaveLength(3);
  for (const { currency, monthly_recurring } of first.totals) {
    const amounts = findings.filter((line) => line.currency === currency).map((line) => line.monthly_recurring);
    expect(amounts.reduce((sum, amount) => sum + amount)).toBeCloseTo(monthly_recurring);
    expect(amounts).toEqual(amounts.toSorted((a, b) => b - a));
  }
  expect(findings[0]).toMatchObject({ kind: "unpriced", name: "head-office-wan", monthly_recurring: null });
  expect(findingOf({ findings }, "not_billed", "prod-aws-pri").reason).toBe("paid_by_other_party");
});

test("terms are listed soonest first, with dates that say they are worked out, and only their prices are read", async () => {
  const { call, simulator, row } = await insightSetup({ connections: 20 });
  const { findings, notes, counts } = await call(COST, { show: "terms" });
  expect(findings.slice(0, 3)).toMatchObject([
    { name: "office-lan-pri", severity: "warning", days_left: expect.toBeOneOf([65, 66]), monthly_recurring: 486 },
    { name: "london-frankfurt-pri", severity: "info", term_months: 24 },
    { name: "ld-router-1", severity: "info", term_months: 36 },
  ]);
  expect(findings[0].worked_out_from).toBe(`order on ${row("office-lan-pri").changelog.createdDateTime.slice(0, 10)}`);
  expect(findings.slice(3).map(({ minimum_term_months }) => minimum_term_months)).toEqual(
    Array(counts.items.ports_in_minimum_term).fill(12),
  );
  // It is more than a year old.
  expect(findings.map(({ name }) => name)).not.toContain("dc-port-1");
  expect(notes.join()).toMatch(/no dates, so each end is worked out.*no term for a port/);
  expect(simulator.requests.filter(({ operation }) => operation === "searchPrices").length).toBeLessThanOrEqual(
    findings.length,
  );
});

test.each([
  ["the end of a month", "2024-02-29T10:00:00Z", "2027-02-28"],
  ["long ago", "2019-05-01T10:00:00Z", "2022-05-01"],
  ["no known date", undefined, null],
])("a 36-month term that was ordered at %s", async (_, createdDateTime, term_ending) => {
  const { call, simulator, row } = await insightSetup({ connections: 20 });
  simulator.estate.update("routers", row("ld-router-1").uuid, { changeLog: { createdDateTime } });
  const answer = await call(COST, { show: "terms", resource: "ld-router-1" });
  expect(findingOf(answer, "term_ending", "ld-router-1").term_ending).toBe(term_ending);
});

test.each([
  ["connection_update", "prod-aws-pri"],
  ["router_update", "dc-router-1"],
])("a term that %s set counts from that change", async (change_type, name) => {
  const { simulator, row } = await insightSetup({ connections: 20 });
  const { call, change } = withBroker(await connect(simulator, brokerOptions()));
  await change({ change_type, spec: { uuid: row(name).uuid, term_months: 12 } });
  simulator.advance(60_000);
  const term = findingOf(await call(COST, { show: "terms", resource: name }), "term_ending", name);
  expect(term).toMatchObject({
    worked_out_from: expect.stringMatching(/^term change on/),
    days_left: expect.toBeOneOf([365, 366]),
  });
});

test("arguments that do not go together are refused", async () => {
  const { refused } = await insightSetup({ connections: 8 });
  expect((await refused(COST, { show: "savings", group_by: "metro" })).message).toContain("Leave it out");
  expect((await refused(COST, { top: 5 })).message).toContain("top needs show");
});

test("fabric_describe leads each plain question to a call that works", async () => {
  const { call } = await insightSetup({ connections: 8, healthy: true });
  for (const [topic, example] of [
    ["What are the five best savings?", { show: "savings" }],
    ["what could we cut", { show: "savings" }],
    ["which ports are unused", { show: "savings" }],
    ["When do our terms end?", { show: "terms" }],
    ["Every cost line", { group_by: "item" }],
    ["AWS and Google in Singapore, under 5,000 USD, nearest to Sydney?", { quote: expect.any(Array) }],
    ["What would AWS cost? Give me a quote", { quote: expect.any(Array) }],
  ] as const) {
    const [best] = (await call("fabric_describe", { topic })).one_call;
    expect(best, topic).toMatchObject({ tool: COST, example });
    expect((await call(best.tool, best.example)).partial, topic).toBeUndefined();
  }
  const toolFor = async (topic: string) => (await call("fabric_describe", { topic })).one_call[0].tool;
  expect(await toolFor("Why can't Azure reach this prefix?")).toBe("fabric_explain_route");
  expect(await toolFor("Is any router at its route limit?")).toBe("fabric_check_health");
  expect((await call("fabric_describe", { topic: "packet drops on a port" })).one_call).toBeUndefined();
});
