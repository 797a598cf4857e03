import { readdirSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { startBudget } from "../../src/insight/budget.ts";
import { scratchDir } from "../support/harness.ts";
import { ALWAYS, findingOf, insightSetup, keysOf, kindsOf } from "./support.ts";

vi.mock("../../src/insight/budget.ts");

let budget: AbortController;
beforeEach(() => {
  vi.mocked(startBudget).mockImplementation(() => {
    budget = new AbortController();
    return budget.signal;
  });
});

/** Spends each call's budget at its `count`th request of one operation. */
function spendBudgetAt(simulator: any, operation: string, count: number) {
  const seen = new WeakMap<AbortController, number>();
  const match = () => {
    seen.set(budget, (seen.get(budget) ?? 0) + 1);
    if (seen.get(budget) === count) budget.abort();
    return false;
  };
  simulator.inject({ operation, match });
}

describe("scope", () => {
  test("a metro matches either end, by code or by name", async () => {
    const { call } = await insightSetup();
    const result = await call("fabric_check_health", { metro: "frankfurt" });
    expect(result.scope).toEqual({ metro: "FR" });
    expect(result.findings).toMatchObject([{ kind: "bgp_unknown", name: "london-frankfurt-pri" }]);
  });

  test("a project holds although Fabric ignores the filter", async () => {
    const { call, simulator } = await insightSetup();
    const { staging } = simulator.ids.projects;
    const result = await call("fabric_check_health", { project_id: "Staging" });
    const own = simulator.estate.connections.filter((row: any) => row.project.projectId === staging);
    expect(result.counts.connections.total).toBe(own.length);
    expect(new Set(result.findings.map(({ name }: any) => name))).toEqual(
      new Set(["staging-azure-pri", "staging-azure-sec", "sy-port-1", "sy-router-1"]),
    );
  });

  test("a partner outside the scope still protects a link", async () => {
    const { call } = await insightSetup();
    expect(kindsOf(await call("fabric_check_resilience", { metro: "NY" }))).toEqual(["partner_lacks_routes"]);
  });

  test("a resource is a name or a UUID, and a live one wins over a dead namesake", async () => {
    const { call, row } = await insightSetup();
    const { uuid } = row("head-office-wan");
    for (const resource of [" Head-Office-WAN ", uuid.toUpperCase()]) {
      expect((await call("fabric_check_health", { resource })).findings).toMatchObject([{ kind: "stuck", uuid }]);
    }
    const router = await call("fabric_check_health", { resource: "sv-lab-router" });
    expect(kindsOf(router).sort()).toEqual(["bgp_down", "bgp_down", "bgp_flapping"]);
  });

  test("a question about one resource does not read every connection", async () => {
    const { call, simulator } = await insightSetup({ connections: 300 });
    for (const resource of ["prod-aws-pri", simulator.ids.routerConnection, "dc-router-1", "se-port-1"]) {
      await call("fabric_check_health", { resource });
      await call("fabric_check_monitoring", { resource });
      await call("fabric_check_resilience", { if_down: resource });
    }
    await call("fabric_explain_route", { prefix: "10.20.0.0/16", resource: "prod-aws-pri" });
    const searches = simulator.requests.filter(({ operation }) =>
      /^search(Connections|StreamAssets)$/.test(`${operation}`),
    );
    expect(searches.length).toBeGreaterThan(0);
    expect(searches.filter(({ body }: any) => !body.filter)).toEqual([]);
  });

  test("a router's connections include those that end on it", async () => {
    const { call, simulator, row } = await insightSetup();
    const before = await call("fabric_check_health", { resource: "dc-router-1" });
    simulator.estate.update("connections", row("payments-aws-pri").uuid, (connection: any) => {
      connection.zSide = { accessPoint: { type: "CLOUD_ROUTER", router: { uuid: row("dc-router-1").uuid } } };
    });
    const after = await call("fabric_check_health", { resource: "dc-router-1" });
    expect(after.counts.connections.total).toBe(before.counts.connections.total + 1);
  });

  test("an unknown or ambiguous scope is an error, and never a clean bill of health", async () => {
    const { call, refused, row, simulator } = await insightSetup();
    simulator.estate.update("ports", row("sv-port-1").uuid, { name: "dc-router-1" });
    const ambiguous = await refused("fabric_check_health", { resource: "dc-router-1" });
    expect(ambiguous.candidates.map(({ kind }: any) => kind).sort()).toEqual(["port", "router"]);
    expect((await refused("fabric_check_health", { resource: "prod-aws-prj" })).message).toContain("prod-aws-pri");
    expect((await refused("fabric_check_health", { metro: "Atlantis" })).error).toBe("not_found");
    expect((await call("fabric_check_health", { project_id: "404" })).notes).toContain(
      "Nothing that is live is in this scope.",
    );
  });

  test("nothing outside EQUINIX_MCP_PROJECTS shows", async () => {
    const analytics = "77000000001001";
    const { attempt, refused, simulator } = await insightSetup({}, { env: { EQUINIX_MCP_PROJECTS: analytics } });
    const { connections, ports, routers, streams } = simulator.estate;
    const inside = connections.filter((row: any) => row.project.projectId === analytics);
    const outside = [...connections, ...ports, ...routers, ...streams].filter(
      (row: any) => row.project.projectId !== analytics && !JSON.stringify(inside).includes(row.uuid),
    );
    for (const tool of [
      "check_health",
      "check_capacity",
      "check_resilience",
      "check_monitoring",
      "estimate_cost",
      "get_latency",
      "list_changes",
      "draw_topology",
    ]) {
      const result = await attempt(`fabric_${tool}`);
      const text = JSON.stringify(result);
      expect(result.isError, text).toBeUndefined();
      expect(outside.filter(({ uuid, name }: any) => text.includes(uuid) || text.includes(`"${name}"`))).toEqual([]);
    }
    // Their streams are in another project, which must not read as "not monitored".
    expect((await attempt("fabric_check_monitoring")).counts.connections).toEqual({
      total: inside.length,
      unknown: inside.length,
    });
    await refused("fabric_find_vlan", { ports: [simulator.ids.port] });
    await refused("fabric_explain_route", { prefix: "10.0.0.0/8", resource: simulator.ids.router });
    expect((await refused("fabric_list_changes", { project_id: simulator.ids.projects.staging })).error).toBe(
      "refused_by_guard_rail",
    );
  });
});

describe("what could not be read", () => {
  test("is counted and listed, and the rest is answered", async () => {
    const { call, simulator, row } = await insightSetup();
    const { uuid } = row("staging-azure-sec");
    simulator.inject({
      operation: "getConnectionRoutingProtocols",
      match: ({ path }) => path.includes(uuid),
      status: 403,
    });
    simulator.inject({ operation: "getPorts", status: 403 });
    simulator.inject({ operation: "searchCloudEvents", status: 403, times: ALWAYS });
    const result = await call("fabric_check_health");
    expect(result.partial).toBe(true);
    expect(result.counts.ports).toBeUndefined();
    expect(result.counts.router_connections.unreadable).toBe(1);
    expect(result.could_not_read).toContainEqual(
      expect.objectContaining({ error: "forbidden_by_account", of: ["staging-azure-sec"] }),
    );
    expect(findingOf(result, "bgp_down")).toMatchObject({
      partner_up: "unknown",
      changes_in_30m: "unknown",
      severity: "critical",
    });
  });

  test("forbidden metrics are neither idle nor unmeasured", async () => {
    const { call, simulator } = await insightSetup({ connections: 8, healthy: true });
    simulator.inject({ operation: "searchMetrics", status: 403, times: ALWAYS });
    const result = await call("fabric_check_capacity");
    expect([result.counts.connections, result.findings, result.partial]).toEqual([
      { total: 8, unreadable: 8 },
      [],
      true,
    ]);
  });

  test("forbidden events are not a week without changes", async () => {
    const { call, simulator } = await insightSetup();
    simulator.inject({ operation: "searchCloudEvents", status: 403, times: ALWAYS });
    const result = await call("fabric_list_changes");
    expect([result.counts, result.partial]).toEqual([undefined, true]);
  });

  test("forbidden streams are not an account without monitoring", async () => {
    const { refused } = await insightSetup({}, { account: "other" });
    expect((await refused("fabric_check_monitoring")).error).toBe("forbidden_by_account");
  });

  test("a table that cannot be read makes a route unknown, not missing", async () => {
    const { call, simulator } = await insightSetup();
    simulator.inject({ operation: "searchConnectionReceivedRoutes", status: 403, times: ALWAYS });
    const result = await call("fabric_explain_route", { prefix: "192.0.2.0/24", resource: "prod-aws-pri" });
    expect(result).toMatchObject({ received: "unknown", installed: false, findings: [], partial: true });
  });

  test("without the project list, changes are searched in the projects that are in use", async () => {
    const { call, simulator, planted } = await insightSetup();
    simulator.inject({ operation: "getAllProjects", status: 403, times: ALWAYS });
    const result = await call("fabric_list_changes", { since: "3d" });
    expect([keysOf(result.findings), result.partial]).toEqual([keysOf(planted("changes")), true]);
  });
});

describe("the cursor", () => {
  test.each([
    ["fabric_check_capacity", "searchMetrics", 90],
    ["fabric_check_health", "getConnectionRoutingProtocols", 40],
    ["fabric_check_resilience", "getConnectionRoutingProtocols", 40],
  ])("%s goes on where time ran out", async (tool, operation, count) => {
    const { call, parts, simulator } = await insightSetup({ connections: 200 });
    const whole = await call(tool);
    spendBudgetAt(simulator, operation, count);
    const answers = await parts(tool);
    expect(answers.length).toBeGreaterThan(1);
    expect(answers[0]).toMatchObject({
      partial: true,
      notes: expect.arrayContaining([expect.stringMatching(/^Time ran out/)]),
    });
    expect(answers.flatMap((answer) => answer.could_not_read ?? [])).toEqual([]);
    expect(keysOf(answers.flatMap(({ findings }) => findings))).toEqual(keysOf(whole.findings));
    expect(whole.counts).not.toEqual({});
    for (const [name, { total }] of Object.entries<any>(whole.counts)) {
      expect(answers.reduce((sum, { counts }) => sum + (counts[name]?.total ?? 0), 0)).toBe(total);
    }
  });

  test("monitoring goes on where time ran out", async () => {
    const { parts, simulator } = await insightSetup({ connections: 120, healthy: true });
    const { add, connections } = simulator.estate;
    const assets = connections.map(({ uuid }) => {
      const stream = add("streams", { name: `for-${uuid}`, state: "PROVISIONED" });
      return { uuid, attachmentStatus: "ATTACHED", streamUuid: stream.uuid };
    });
    const pagination = { total: assets.length };
    simulator.inject({
      operation: "searchStreamAssets",
      status: 200,
      body: { data: assets, pagination },
      times: ALWAYS,
    });
    spendBudgetAt(simulator, "getStreamAlertRules", 70);
    const answers = await parts("fabric_check_monitoring");
    expect(answers[0].notes).toContainEqual(expect.stringMatching(/^Time ran out/));
    expect(answers.flatMap((answer) => answer.could_not_read ?? [])).toEqual([]);
    const off = answers.flatMap(({ findings }) => findings).filter(({ kind }) => kind === "metrics_off");
    expect(new Set(off.map(({ uuid }) => uuid))).toEqual(new Set(connections.map(({ uuid }) => uuid)));
  });

  const dollars = (answers: any[]) =>
    answers
      .flatMap(({ totals = [] }) => totals)
      .reduce((sum, total) => sum + (total.currency === "USD" ? total.monthly_recurring : 0), 0);

  test("the parts of a cost add up to the whole, and none claims to be complete", async () => {
    const { parts, simulator } = await insightSetup({ connections: 200, healthy: true });
    spendBudgetAt(simulator, "searchPrices", 50);
    const answers = await parts("fabric_estimate_cost");
    const whole = await (await insightSetup({ connections: 200, healthy: true })).call("fabric_estimate_cost");
    expect(answers.length).toBeGreaterThan(1);
    expect(answers.filter((answer) => answer.totals_are_complete)).toEqual([]);
    expect(dollars(answers)).toBeCloseTo(dollars([whole]));
    expect(answers.reduce((sum, { counts }) => sum + (counts?.items.total ?? 0), 0)).toBe(whole.counts.items.total);
  });

  test("prices that never come end in unpriced items, and not in a cursor without end", async () => {
    const { parts, simulator } = await insightSetup(
      { connections: 8, healthy: true },
      { env: { EQUINIX_MCP_PRICING_TIMEOUT_MS: "100" } },
    );
    simulator.inject({ operation: "searchPrices", hang: true, times: ALWAYS });
    const [{ totals, counts }] = await parts("fabric_estimate_cost");
    expect([totals, counts.items.unpriced]).toEqual([[], counts.items.total]);
  });

  test("the parts of a topology mark every fault between them", async () => {
    const { call, parts, simulator } = await insightSetup({ connections: 200 });
    const whole = await call("fabric_draw_topology");
    spendBudgetAt(simulator, "getConnectionRoutingProtocols", 40);
    const answers = await parts("fabric_draw_topology");
    expect(answers[0].notes).toContainEqual(expect.stringContaining("an unmarked link may have one"));
    expect(answers.reduce((sum, { counts }) => sum + counts.at_fault_or_stuck, 0)).toBe(whole.counts.at_fault_or_stuck);
  });

  test("a route is not called missing while peers are still to be read", async () => {
    const { call, simulator } = await insightSetup();
    const question = { prefix: "192.0.2.0/24", resource: "dc-router-1" };
    spendBudgetAt(simulator, "searchConnectionReceivedRoutes", 1);
    const first = await call("fabric_explain_route", question);
    expect(first).toMatchObject({ received: "unknown", advertised: "unknown", partial: true, findings: [] });
    vi.mocked(startBudget).mockImplementation(() => new AbortController().signal);
    expect(await call("fabric_explain_route", { ...question, cursor: first.next_cursor })).toMatchObject({
      connections_checked: 3,
      installed: false,
    });
  });

  test("skips nothing when time and room both run out", async () => {
    const { parts, simulator } = await insightSetup({ connections: 300, healthy: true });
    simulator.inject({
      operation: "searchMetrics",
      match: () => seen(),
      status: 200,
      body: { data: [] },
      times: ALWAYS,
    });
    const counts = new WeakMap<AbortController, number>();
    let calls = 0;
    function seen() {
      if (!counts.has(budget)) calls++;
      counts.set(budget, (counts.get(budget) ?? 0) + 1);
      // Every other call gets less far, so a part that is asked for again can end sooner than it did.
      if (counts.get(budget) === (calls % 2 ? 220 : 110)) budget.abort();
      return true;
    }
    const answers = await parts("fabric_check_capacity");
    const { connections, ports } = simulator.estate;
    expect(new Set(answers.flatMap(({ findings }) => findings.map(({ uuid }: any) => uuid)))).toEqual(
      new Set([...connections, ...ports].map(({ uuid }) => uuid)),
    );
  });

  test("lists every finding once, though the first ones are mended in between", async () => {
    const { call, parts, simulator } = await insightSetup({ connections: 300, healthy: true });
    const { connections } = simulator.estate;
    for (const { uuid } of connections)
      simulator.estate.update("connections", `${uuid}`, { operation: { operationalStatus: "DOWN" } });
    const first = await call("fabric_check_health");
    expect(first).toMatchObject({ partial: true, finding_counts: { link_down: 300 } });
    for (const { uuid } of first.findings)
      simulator.estate.update("connections", uuid, { operation: { operationalStatus: "UP" } });
    const rest = await parts("fabric_check_health", {}, first.next_cursor);
    expect(rest.length).toBeGreaterThan(1);
    expect(rest.filter(({ counts }) => counts)).toEqual([]);
    const listed = [first, ...rest].flatMap(({ findings }) => findings.map(({ uuid }: any) => uuid));
    expect(listed.sort()).toEqual(connections.map(({ uuid }) => uuid).sort());
  });

  test("belongs to its question, and a call that gets nowhere is an error", async () => {
    const { call, refused, simulator } = await insightSetup();
    spendBudgetAt(simulator, "searchMetrics", 1);
    const { next_cursor: cursor } = await call("fabric_check_capacity");
    expect((await refused("fabric_check_capacity", { cursor })).error).toBe("out_of_time");
    for (const [tool, args] of [
      ["fabric_check_capacity", { cursor, metro: "DC" }],
      ["fabric_check_health", { cursor }],
      ["fabric_check_capacity", { cursor: cursor.slice(1) }],
    ] as const) {
      expect((await refused(tool, args)).error).toBe("invalid_cursor");
    }
    spendBudgetAt(simulator, "searchConnections", 1);
    expect((await refused("fabric_check_health")).error).toBe("out_of_time");
  });
});

test("progress is reported, and cancelling stops the reads", async () => {
  const { call, attempt, simulator } = await insightSetup({ connections: 200 });
  const progress: any[] = [];
  await call("fabric_check_health", {}, { onprogress: (step: any) => progress.push(step) });
  expect(progress.length).toBeGreaterThan(5);
  expect(progress.every((step) => step.progress <= step.total)).toBe(true);

  simulator.inject({ operation: "searchMetrics", hang: true, times: 8 });
  const cancel = new AbortController();
  const cancelled = attempt("fabric_check_capacity", {}, { signal: cancel.signal }).catch(() => "cancelled");
  await simulator.waitFor(({ operation }) => operation === "searchMetrics");
  cancel.abort();
  expect(await cancelled).toBe("cancelled");
  // This call queues behind whatever the cancelled one still wanted.
  await call("fabric_check_health");
  expect(simulator.requests.filter(({ operation }) => operation === "searchMetrics").length).toBeLessThanOrEqual(8);
});

test("a server that cannot write opens no store for its journal", async () => {
  const directory = scratchDir();
  const { call } = await insightSetup({}, { env: { EQUINIX_MCP_DATA_DIR: directory } });
  expect(await call("fabric_list_changes")).not.toHaveProperty("sent_by_you_here");
  expect(readdirSync(directory)).toEqual([]);
});
