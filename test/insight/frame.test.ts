import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { scratchDir } from "../support/harness.ts";
import { ALWAYS, findingOf, insightSetup, keysOf, kindsOf } from "./support.ts";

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
      new Set(["staging-azure-pri", "staging-azure-sec", "sv-lab-router", "sy-port-1", "sy-router-1"]),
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
    expect(kindsOf(router).sort()).toEqual(["bgp_down", "bgp_down", "bgp_flapping", "route_limit"]);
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

test("prices that never come end in unpriced items, and not in a cursor without end", async () => {
  const { parts, simulator } = await insightSetup(
    { connections: 8, healthy: true },
    { env: { EQUINIX_MCP_API_TIMEOUT_MS: "300" } },
  );
  simulator.inject({ operation: "searchPrices", hang: true, times: ALWAYS });
  const [{ totals, counts }] = await parts("fabric_estimate_cost");
  expect([totals, counts.items.unpriced]).toEqual([[], counts.items.total]);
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
