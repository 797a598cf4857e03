import { describe, expect, test } from "vitest";
import { brokerOptions, EXAMPLE, exampleWith, withBroker } from "../support/broker.ts";
import { connect } from "../support/harness.ts";
import { ALWAYS, findingOf, insightSetup, kindsOf } from "./support.ts";

const HEALTHY = { connections: 6, healthy: true };

describe("ready proposals", () => {
  test("the broker takes every one, and each closes its finding", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { call, simulator, row } = setup;
    const { change } = withBroker(setup);
    const ruleOf = (name: string): any =>
      simulator.estate.alertRules.find((rule) => JSON.stringify(rule).includes(row(name).uuid));
    simulator.estate.update("alertRules", ruleOf("prod-aws-pri").uuid, (rule: any) =>
      rule.metricSelector.include.pop(),
    );
    simulator.estate.update("alertRules", ruleOf("prod-aws-sec").uuid, {
      detectionMethod: { warningThreshold: "2000000000", criticalThreshold: "3000000000" },
    });
    const proposed: string[] = [];
    for (const [tool, args] of [
      ["fabric_check_monitoring"],
      ["fabric_check_health"],
      ["fabric_check_capacity"],
      ["fabric_explain_route", { prefix: "2001:db8:20::/48", resource: "prod-aws-pri" }],
      ["fabric_explain_route", { prefix: "172.16.5.0/24", resource: "prod-aws-pri" }],
    ] as const) {
      // A hot leg and its overloaded pair are mended by the same upgrade.
      const made = new Set<string>();
      for (const { kind, propose } of (await call(tool, args)).findings.filter((finding: any) => finding.propose)) {
        if (!made.has(JSON.stringify(propose))) expect(await change(propose), kind).toMatchObject({ executed: true });
        made.add(JSON.stringify(propose));
        proposed.push(kind);
      }
    }
    expect([...new Set(proposed)].sort()).toEqual(
      "bgp_down destination_disabled filtered_inbound filtered_outbound hot metrics_off no_rule not_attached one_direction pair_overloaded rule_disabled stale_threshold stuck token_expiring unreachable_threshold".split(
        " ",
      ),
    );
    // What is left takes a secret.
    const left = kindsOf(await call("fabric_check_monitoring"));
    expect(left.sort()).toEqual(["destination_failing", "no_destination"]);
    expect(kindsOf(await call("fabric_check_health"))).not.toContain("token_expiring");
  });

  test("no size is proposed that the port has no room for", async () => {
    const { call, simulator, row } = await insightSetup();
    simulator.estate.update("ports", row("se-port-1").uuid, { availableBandwidth: 100 });
    const hot = findingOf(await call("fabric_check_capacity", { resource: "warehouse-pri" }), "hot");
    expect([hot.propose, hot.next_step]).toEqual([undefined, "It needs 5000 Mbps, and its port has no room for that."]);
  });
});

test("an idle backup is on standby, and not a thing to cut", async () => {
  const { call, simulator, row } = await insightSetup(HEALTHY);
  const data = ["rx", "tx"].map((direction) => ({
    name: `equinix.fabric.connection.bandwidth_${direction}.usage`,
    datapoints: [{ endDateTime: new Date().toISOString(), value: 0 }],
  }));
  const match = ({ body }: any) => JSON.stringify(body).includes(row("prod-aws-sec").uuid);
  simulator.inject({ operation: "searchMetrics", match, status: 200, body: { data, pagination: { total: 2 } } });
  const result = await call("fabric_check_capacity");
  expect([result.counts.connections.standby, result.findings]).toEqual([1, []]);
});

test("health sees a port down, a provider that has not finished, and a state that it does not know", async () => {
  const { call, simulator, row } = await insightSetup(HEALTHY);
  const { update } = simulator.estate;
  update("ports", row("da-port-1").uuid, { operation: { operationalStatus: "DOWN" } });
  update("connections", row("payments-aws-sec").uuid, { operation: { providerStatus: "PENDING_APPROVAL" } });
  update("connections", row("office-lan-pri").uuid, { operation: { equinixStatus: "PENDING_SOMETHING_NEW" } });
  const result = await call("fabric_check_health");
  expect(result.findings[0]).toMatchObject({ kind: "port_down", name: "da-port-1", severity: "critical" });
  expect(findingOf(result, "stuck", "payments-aws-sec")).toMatchObject({
    status: "PENDING_APPROVAL",
    waiting_on: "us",
  });
  expect(findingOf(result, "stuck", "office-lan-pri")).toMatchObject({ waiting_on: "unknown" });
});

test("a partner whose port is down is no backup", async () => {
  const { call, simulator, row } = await insightSetup(HEALTHY);
  const down = { operation: { operationalStatus: "DOWN" } };
  simulator.estate.update("connections", row("payments-aws-pri").uuid, down);
  simulator.estate.update("ports", row("payments-aws-sec").aSide.accessPoint.port.uuid, down);
  expect(findingOf(await call("fabric_check_health"), "link_down")).toMatchObject({
    severity: "critical",
    partner_up: false,
  });
});

describe("monitoring", () => {
  test.each([
    [{ include: ["equinix.fabric.connection.*"] }, ["ports", "routers"]],
    [{ include: ["*"], except: ["equinix.fabric.connection.bandwidth_tx.*"] }, ["connections"]],
    [{ include: [], except: ["equinix.fabric.router.*"] }, ["routers"]],
  ])("a subscription with the selector %j tells nobody of %j", async (eventSelector, unheard) => {
    const { call, simulator } = await insightSetup(HEALTHY);
    for (const { uuid } of simulator.estate.streamSubscriptions)
      simulator.estate.update("streamSubscriptions", `${uuid}`, { eventSelector });
    const { counts, finding_counts } = await call("fabric_check_monitoring");
    expect(Object.keys(counts).filter((list) => counts[list].gap === counts[list].total)).toEqual(unheard);
    expect(finding_counts.destination_filtered).toBe(finding_counts.total);
  });

  test.each([false, true])(
    "an attached project covers a router, but not a link's usage (project list: %s)",
    async (isListed) => {
      const { simulator, row } = await insightSetup(HEALTHY);
      const [router, stream] = [row("dc-router-1"), row("production")];
      const { projectId } = router.project;
      const { call } = await connect(simulator, { env: isListed ? { EQUINIX_MCP_PROJECTS: projectId } : {} });
      const data = [
        {
          uuid: projectId,
          type: "PROJECT",
          attachmentStatus: "ATTACHED",
          metricsEnabled: true,
          streamUuid: stream.uuid,
        },
      ];
      simulator.inject({ operation: "searchStreamAssets", status: 200, body: { data }, times: ALWAYS });
      const result = await call("fabric_check_monitoring", { resource: router.uuid });
      expect(result.covered).toMatchObject([{ name: "dc-router-1", through_project: true }]);
      expect(findingOf(result, "metrics_off", "prod-aws-pri")).toMatchObject({
        through_project: true,
        propose: { change_type: "stream_asset_attach", spec: { stream_uuid: stream.uuid, metrics_enabled: true } },
      });
    },
  );
});

describe("what goes down with", () => {
  const outcomes = ({ findings }: any) => Object.fromEntries(findings.map(({ name, kind }: any) => [name, kind]));

  test.each([
    ["se-port-1", { "warehouse-pri": "down" }],
    ["se-router-1", { "warehouse-pri": "degraded" }],
    ["sv-router-1", { "warehouse-sec": "down" }],
    ["dc-router-1", { "prod-aws-pri": "down", "head-office-wan": "down" }],
    ["ch-port-SEC", { "office-lan-pri": "down" }],
    ["ch1-edge-1", { "office-lan-pri": "down" }],
    ["staging-azure-pri", { "staging-azure-pri": "degraded" }],
    ["Dallas", { "payments-aws-pri": "down" }],
    ["dc-epl-1", {}],
  ])("%s", async (if_down, expected) => {
    const { call } = await insightSetup({ connections: 20 });
    expect(outcomes(await call("fabric_check_resilience", { if_down }))).toEqual(expected);
  });

  test("orders that are not in service yet are counted apart", async () => {
    const { call } = await insightSetup({ connections: 20 });
    const { findings, notes } = await call("fabric_check_resilience", { if_down: "sv-port-1" });
    expect([findings, notes]).toEqual([[], [expect.stringMatching(/^5 more depend on it/)]]);
  });

  test("a switch is unknown where Fabric hides the partner's", async () => {
    const { call, simulator, row } = await insightSetup({ connections: 20 });
    simulator.estate.update("ports", row("da-port-1").uuid, { device: { name: "da1-edge-9" } });
    expect(outcomes(await call("fabric_check_resilience", { if_down: "da1-edge-9" }))).toEqual({
      "payments-aws-pri": "unknown",
    });
  });
});

describe("cost", () => {
  test("the totals are the sum of the price list", async () => {
    const { call } = await insightSetup({ connections: 20 });
    // A STANDARD router at 1100, local links at 180 and 90, and one with no price.
    const router = await call("fabric_estimate_cost", { resource: "dc-router-1", group_by: "type" });
    expect(router.totals).toEqual([{ currency: "USD", monthly_recurring: 1100 + 180 + 90, non_recurring: null }]);
    expect(router.groups).toMatchObject([{ type: "IP_VC", items: 3, unpriced: 1 }, { type: "XF_ROUTER" }]);
  });

  test("a connection that the other party pays for is left out and counted", async () => {
    const { call, simulator, row } = await insightSetup(HEALTHY);
    simulator.estate.update("connections", row("prod-aws-pri").uuid, { direction: "INCOMING" });
    const result = await call("fabric_estimate_cost", { resource: "prod-aws-pri" });
    expect([result.totals, result.counts.items]).toEqual([[], { total: 1, paid_by_other_party: 1 }]);
  });

  test("a LAG costs what its members do", async () => {
    const { call, simulator, row } = await insightSetup(HEALTHY);
    const { uuid, physicalPorts, bandwidth } = row("dc-port-1");
    const monthly = async () =>
      (await call("fabric_estimate_cost", { resource: uuid })).largest.find((item: any) => item.uuid === uuid)
        .monthly_recurring;
    const single = await monthly();
    simulator.estate.update("ports", uuid, {
      bandwidth: 2 * bandwidth,
      physicalPorts: [physicalPorts[0], physicalPorts[0]],
    });
    expect(await monthly()).toBe(2 * single);
  });

  test("without prices there is no total, and never one of 0", async () => {
    const { call, simulator } = await insightSetup(HEALTHY);
    simulator.inject({ operation: "searchPrices", status: 403, times: ALWAYS });
    const result = await call("fabric_estimate_cost");
    expect([result.totals, result.totals_are_complete]).toEqual([[], false]);
    expect(result.findings[0].reason).toContain("403");
  });

  test.each([
    [
      { metro: "Ashburn", bandwidth_mbps: 1000 },
      { monthly_recurring: 180, currency: "USD" },
    ],
    [
      { metro: "LD", z_metro: "FR", bandwidth_mbps: 1000, from: "router", to: "port", term_months: 12 },
      { monthly_recurring: 486, currency: "GBP" },
    ],
    [{ metro: "DC", router_package: "standard" }, { monthly_recurring: 1100 }],
    [
      { ibx: "dc2", port_mbps: 10_000 },
      { monthly_recurring: 380, non_recurring: 450 },
    ],
    [{ metro: "MI", bandwidth_mbps: 50 }, { priced: false }],
  ])("quotes %j", async (quote, price) => {
    const { call } = await insightSetup(HEALTHY);
    expect(await call("fabric_estimate_cost", { quote })).toMatchObject(price);
  });

  test("a quote for two things, or for none, is refused", async () => {
    const { refused } = await insightSetup(HEALTHY);
    for (const quote of [
      { metro: "DC" },
      { bandwidth_mbps: 50 },
      { metro: "DC", bandwidth_mbps: 50, router_package: "LAB" },
    ]) {
      expect((await refused("fabric_estimate_cost", { quote })).message).toContain("must describe one thing");
    }
  });
});

describe("routes", () => {
  test("an address follows its longest match, and the answer gives the table's age", async () => {
    const { call } = await insightSetup();
    const result = await call("fabric_explain_route", { prefix: "10.20.3.4", resource: "prod-aws-pri" });
    expect(result.router.installed).toMatchObject({ match: "10.20.0.0/16", table_age: "2h" });
    expect(result.findings).toMatchObject([{ kind: "filtered_outbound", prefix: "10.20.0.0/16" }]);
    expect(result.notes[0]).toMatch(/refresh_routes.*peer's own table/);
  });

  test.each([
    ["192.0.2.0/24", "prod-aws-pri", ["not_received"]],
    ["10.0.0.0/8", "prod-aws-pri", ["only_more_specifics"]],
    ["10.10.4.0/24", "prod-aws-pri", ["only_less_specific"]],
    ["10.60.1.0/24", "staging-azure-pri", ["session_not_up"]],
    ["10.10.0.0/16", "new-partner-link", ["no_bgp"]],
  ])("%s at %s is %j", async (prefix, resource, kinds) => {
    const { call } = await insightSetup();
    expect(kindsOf(await call("fabric_explain_route", { prefix, resource }))).toEqual(kinds);
  });

  test("a bad prefix, or a connection with no router, is refused", async () => {
    const { refused } = await insightSetup();
    expect((await refused("fabric_explain_route", { prefix: "10.20/16", resource: "prod-aws-pri" })).message).toContain(
      "not an address",
    );
    expect((await refused("fabric_explain_route", { prefix: "::/0", resource: "payments-aws-pri" })).message).toContain(
      "not a Cloud Router",
    );
  });
});

describe("VLANs", () => {
  test("the tag avoids ranges and tokens' reservations, reuses a released one, and can be ordered", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const ports = ["dc-port-1", "dc-port-2"];
    const result = await setup.call("fabric_find_vlan", { ports });
    expect(result).toMatchObject({ tag: 11, validated: true, notes: [expect.stringContaining("not held")] });
    expect((await setup.call("fabric_find_vlan", { ports, lowest: 3901 })).tag).toBe(3902);
    const a_side = { ...EXAMPLE.spec.a_side, link_protocol: result.ports[0].link_protocol };
    expect(await withBroker(setup).change(exampleWith({ a_side }))).toMatchObject({ executed: true });
    expect((await setup.call("fabric_find_vlan", { ports })).tag).toBe(12);
  });

  test("on QINQ it is a free outer tag, or an inner one under a given outer tag", async () => {
    const { call, refused } = await insightSetup(HEALTHY);
    expect((await call("fabric_find_vlan", { ports: "dc-qinq-1", lowest: 2100 })).tag).toBe(2101);
    const inner = await call("fabric_find_vlan", { ports: ["dc-qinq-1"], s_tag: 2100 });
    expect(inner.ports[0].link_protocol).toEqual({ type: "qinq", vlan_s_tag: 2100, vlan_c_tag: 10 });
    expect((await refused("fabric_find_vlan", { ports: ["dc-epl-1"] })).message).toContain("UNTAGGED");
  });

  test("a list that Fabric cuts short is made up for by its connections and by Fabric's check", async () => {
    const { call, simulator } = await insightSetup(HEALTHY);
    const cutShort = {
      operation: "getVlans",
      status: 200,
      body: { data: [], pagination: { total: 40 } },
      times: ALWAYS,
    };
    simulator.inject(cutShort);
    expect(await call("fabric_find_vlan", { ports: ["dc-port-1"], lowest: 8 })).toMatchObject({
      tag: 10,
      refused_by_fabric: [8, 9],
    });
    expect((await call("fabric_find_vlan", { ports: ["dc-port-1"] })).tag).toBeNull();
    const beside = await call("fabric_find_vlan", { ports: ["dc-port-1"], lowest: 2100 });
    expect([beside.tag, beside.refused_by_fabric]).toEqual([2101, undefined]);
  });

  test("a tag that Fabric could not check says so", async () => {
    const { call, simulator } = await insightSetup(HEALTHY);
    simulator.inject({ operation: "validateConnections", status: 403 });
    expect(await call("fabric_find_vlan", { ports: ["dc-port-1"] })).toMatchObject({
      tag: 10,
      validated: false,
      partial: true,
    });
  });
});

describe("latency", () => {
  test("a usual path whose connections have room points beyond Fabric", async () => {
    const { call } = await insightSetup({ connections: 20 });
    const result = await call("fabric_get_latency", { metro: "Seattle", to: "sv" });
    expect(result.findings).toEqual([]);
    expect(result.paths).toMatchObject([
      { path: "SE-SV", state: "usual", examined: [{ name: "warehouse-sec", congested: false }] },
    ]);
    expect(result.paths[0].inference).toContain("look beyond Fabric");
  });

  test("a path with no samples is unmeasured, and keeps its published average", async () => {
    const { call, simulator } = await insightSetup(HEALTHY);
    simulator.inject({ operation: "searchMetrics", status: 200, body: { data: [] }, times: ALWAYS });
    const [path] = (await call("fabric_get_latency", { metro: "LD", to: "FR" })).paths;
    expect([path.state, path.now_ms, path.published_ms]).toEqual(["unmeasured", undefined, 11.1]);
  });

  test("an earlier ping is shown with its time", async () => {
    const { call, simulator, row } = await insightSetup(HEALTHY);
    simulator.estate.update("connections", row("prod-aws-pri").uuid, {
      zSide: { accessPoint: { location: { metroCode: "CH" } } },
    });
    const [path] = (await call("fabric_get_latency", { resource: "prod-aws-pri" })).paths;
    expect(path.examined[0].last_ping).toMatchObject({ loss_percent: 0, at: expect.stringMatching(/^\d{4}-/) });
  });
});

describe("changes", () => {
  test("the journal tells which of a shared key's changes went through this server", async () => {
    const setup = await insightSetup({}, brokerOptions());
    const { uuid } = setup.row("warehouse-pri");
    const { change_id } = await withBroker(setup).change({
      change_type: "connection_update",
      spec: { uuid, name: "depot-pri" },
    });
    const result = await setup.call("fabric_list_changes", { resource: uuid });
    expect(result.findings).toMatchObject([{ uuid, timeline: [{ by: "operator@example.com" }, { change_id }] }]);
    expect(result.findings[0].timeline[0]).not.toHaveProperty("change_id");
    expect(result.sent_by_you_here).toMatchObject([{ change_id, state: "executed" }]);
    expect((await setup.call("fabric_list_changes", { metro: "LD" })).sent_by_you_here).toEqual([]);
  });

  test("can be narrowed to a person and a window, which must be one that Fabric takes", async () => {
    const { call, refused } = await insightSetup();
    const names = async (args: any) => (await call("fabric_list_changes", args)).findings.map(({ name }: any) => name);
    expect(await names({ user: "Operator" })).toEqual(["warehouse-pri", "head-office-wan"]);
    expect(await names({ since: "40h", until: "28h" })).toEqual(["head-office-wan"]);
    expect((await call("fabric_list_changes", { since: "90d", until: "+1d" })).partial).toBeUndefined();
    expect((await call("fabric_list_changes", { since: "90d" })).notes).toContainEqual(
      expect.stringContaining("89 days"),
    );
    expect((await refused("fabric_list_changes", { since: "120d", until: "100d" })).message).toContain("89 days");
    for (const since of ["91d", "+1d", "the outage"])
      expect((await refused("fabric_list_changes", { since })).error).toBe("invalid_arguments");
  });
});
