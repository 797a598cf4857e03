import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { tokenHandle } from "../../src/util/ids.ts";
import { contractProblems, HAS_DOCUMENTS } from "../support/openapi.ts";
import { findingOf, insightSetup, keysOf, kindsOf } from "./support.ts";

const EVERY_JOB: [string, any?][] = [
  ["fabric_check_health"],
  ["fabric_check_capacity"],
  ["fabric_check_resilience"],
  ["fabric_check_resilience", { if_down: "DC" }],
  ["fabric_check_monitoring"],
  ["fabric_estimate_cost"],
  ["fabric_explain_route", { prefix: "10.20.0.0/16", resource: "dc-router-1" }],
  ["fabric_find_vlan", { ports: ["dc-port-1", "dc-qinq-1"] }],
  ["fabric_get_latency"],
  ["fabric_list_changes"],
  ["fabric_draw_topology"],
];

describe.each([
  { connections: 20, seed: 1 },
  { connections: 121, seed: 7 },
])("among $connections connections, exactly the planted faults are found", (estate) => {
  test("health", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_check_health");
    const faults = planted("bgp", "orders", "limits").map((fault) =>
      fault.kind === "token_expiring" ? { ...fault, uuid: tokenHandle(fault.uuid) } : fault,
    );
    expect(keysOf(result.findings)).toEqual(keysOf(faults));
    for (const { kind, name, status, waitingOn, partnerUp, events } of faults) {
      const expected = {
        stuck: { status, waiting_on: waitingOn },
        bgp_down: { partner_up: partnerUp },
        bgp_flapping: { changes_in_30m: events },
      };
      expect(findingOf(result, kind, name)).toMatchObject(expected[kind as keyof typeof expected] ?? {});
    }
    expect(findingOf(result, "stuck", "ledger-oracle")).toMatchObject({
      age: "5h",
      errors: [{ code: "EQ-3142501" }],
      last_event: expect.stringContaining("NOT_PROVISIONED"),
    });
    expect(result.counts.bgp_sessions).toMatchObject({ down: 2, disabled: 1, unknown: 1 });
    expect(result.counts.router_connections).toMatchObject({ down: 2, unknown: 1, no_bgp: 2 });
    const severities = result.findings.map(({ severity }: any) => ["critical", "warning", "info"].indexOf(severity));
    expect(severities).toEqual(severities.toSorted());
    expect(result.partial).toBeUndefined();
  });

  test("capacity", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_check_capacity");
    expect(keysOf(result.findings)).toEqual(keysOf(planted("capacity")));
    const [hot] = result.findings;
    expect(hot).toMatchObject({ kind: "hot", severity: "critical", name: result.busiest[0].name });
    expect(hot.p95_percent).toBeGreaterThan(90);
    expect(hot.peak_percent).toBeLessThanOrEqual(96);
    expect(hot.drops).toBeGreaterThan(0);
    expect(findingOf(result, "unmeasured")).not.toHaveProperty("p95_percent");
  });

  test("resilience", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_check_resilience");
    const renamed = { shared_device: "shared_switch", dead_secondary: "dead_partner" };
    expect(keysOf(result.findings)).toEqual(keysOf(planted("resilience"), renamed));
    const sharing = planted("resilience").filter((fault) => fault.shared);
    expect(sharing).not.toEqual([]);
    for (const { kind, name, shared } of sharing) {
      expect(findingOf(result, renamed[kind as keyof typeof renamed] ?? kind, name).shared[0].id).toBe(shared);
    }
    expect(findingOf(result, "shared_metro").switches).toMatch(/^unknown/);
  });

  test("monitoring", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_check_monitoring");
    expect(keysOf(result.findings)).toEqual(keysOf(planted("monitoring")));
    expect(findingOf(result, "stale_threshold")).toMatchObject({ threshold_mbps: 400, threshold_percent: 20 });
  });

  test("cost", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_estimate_cost");
    // The other savings need traffic and routes, which only `show: "savings"` reads.
    const listed = planted("cost").filter(({ kind, reason }) => kind !== "saving" || reason === "unused_port");
    expect(keysOf(result.findings)).toEqual(keysOf(listed));
    expect(result.totals_are_complete).toBe(false);
    expect(result.totals).not.toEqual([]);
    for (const { currency, monthly_recurring } of result.totals) {
      const shares = result.groups.flatMap((group: any) =>
        group.totals.filter((total: any) => total.currency === currency),
      );
      expect(shares.reduce((sum: number, share: any) => sum + share.monthly_recurring, 0)).toBeCloseTo(
        monthly_recurring,
      );
    }
  });

  test("routes", async () => {
    const { call, planted, simulator } = await insightSetup(estate);
    expect(planted("routes")).not.toEqual([]);
    for (const { kind, uuid, prefix, filter, nearestRule, aggregate, cap } of planted("routes")) {
      const resource = kind === "filtered_inbound" ? simulator.ids.routerConnection : uuid;
      const result = await call("fabric_explain_route", { prefix, resource });
      // The router whose table is full also has a session down, which is true of every prefix.
      const [finding, ...others] = result.findings.filter((one: any) => !(cap && one.kind === "session_not_up"));
      expect([finding.kind, finding.uuid, others]).toEqual([kind, uuid, []]);
      expect([finding.filter?.uuid, finding.nearest_rule?.uuid, finding.sent_as]).toEqual([
        filter,
        nearestRule,
        aggregate,
      ]);
      expect(result).toMatchObject({
        received: true,
        installed: kind === "filtered_outbound" || kind === "aggregated",
        advertised: kind === "aggregated",
      });
      if (cap) expect(result.router).toMatchObject({ routes: cap, route_cap: cap });
    }
    const decoys = simulator.decoys.filter(({ area }) => area === "routes");
    expect(decoys).not.toEqual([]);
    for (const { kind, uuid, prefix } of decoys) {
      const result = await call("fabric_explain_route", { prefix, resource: uuid });
      expect([result.advertised, kindsOf(result)]).toEqual(kind === "advertised" ? [true, []] : [false, [kind]]);
    }
  });

  test("latency", async () => {
    const { call, planted } = await insightSetup(estate);
    const [{ factor, since }] = planted("latency");
    const { findings } = await call("fabric_get_latency");
    expect(findings).toMatchObject([{ kind: "slow", path: "LD-FR" }]);
    expect(findings[0].now_ms / findings[0].baseline_ms).toBeCloseTo(factor, 0);
    expect(Math.abs(Date.parse(findings[0].since) - Date.parse(since))).toBeLessThanOrEqual(5 * 60_000);
    expect(findings[0].examined).toContainEqual(
      expect.objectContaining({ name: "london-frankfurt-pri", congested: false }),
    );
  });

  test("changes", async () => {
    const { call, planted } = await insightSetup(estate);
    const result = await call("fabric_list_changes", { since: "last 3 days" });
    expect(keysOf(result.findings)).toEqual(keysOf(planted("changes")));
    expect(result.findings[0].kind).toBe("failed_change");
    for (const { kind, name, user } of planted("changes"))
      expect(findingOf(result, kind, name).timeline[0].by).toBe(user);
    expect(result.counts.noise_not_listed).toMatchObject({ "service_token.resend_email_notification": 3 });
  });
});

test("the drawing marks exactly what is down or stuck", async () => {
  const { call, planted } = await insightSetup({ connections: 20 });
  const { mermaid, detail } = await call("fabric_draw_topology");
  const marked = [...mermaid.matchAll(/"([\w-]+)[^"]*⚠/g)].map((match) => match[1]);
  const faults = planted("bgp", "orders").filter(({ kind }) => kind !== "token_expiring");
  expect(detail).toBe("connections");
  expect(marked.sort()).toEqual([...new Set(faults.map(({ name }) => name))].sort());
});

test("a healthy estate gives no findings", async () => {
  const { call, simulator } = await insightSetup({ connections: 61, healthy: true });
  for (const tool of [
    "check_health",
    "check_capacity",
    "check_resilience",
    "check_monitoring",
    "get_latency",
    "list_changes",
  ]) {
    const result = await call(`fabric_${tool}`);
    expect([tool, result.findings, result.partial]).toEqual([tool, [], undefined]);
  }
  // A healthy estate can still have spare ports.
  const spare = simulator.estate.ports.filter((port: any) => port.connectionsCount === 0);
  const cost = await call("fabric_estimate_cost");
  expect([keysOf(cost.findings), cost.partial]).toEqual([
    keysOf(spare.map((port: any) => ({ ...port, kind: "saving" }))),
    undefined,
  ]);
  const route = await call("fabric_explain_route", { prefix: "169.254.1.2", resource: simulator.ids.router });
  expect(route.installed).toBe(true);
  expect(kindsOf(route)).not.toContain("not_advertised");
  expect((await call("fabric_draw_topology")).mermaid).not.toMatch(/⚠|linkStyle/);
});

test("on 200 connections every job is one short answer whose counts add up, and only reads", async () => {
  const { call, simulator, client } = await insightSetup({ connections: 200 });
  let sumsChecked = 0;
  for (const [tool, args] of EVERY_JOB) {
    const result = await call(tool, args);
    expect(result.next_cursor, tool).toBeUndefined();
    expect(countTokens(JSON.stringify(result)), tool).toBeLessThanOrEqual(4000);
    for (const { total, ...parts } of Object.values<any>(result.counts ?? {}).filter((count) => count.total)) {
      expect(Object.values<number>(parts).reduce((sum, part) => sum + part, 0)).toBe(total);
      sumsChecked++;
    }
  }
  expect(sumsChecked).toBeGreaterThan(10);
  expect(simulator.writes()).toEqual([]);
  expect(simulator.requests.filter(({ operation }) => /^create/.test(operation ?? ""))).toEqual([]);
  expect(countTokens(JSON.stringify((await client.listTools()).tools))).toBeLessThanOrEqual(3000);
});

test.skipIf(!HAS_DOCUMENTS)("every request fits Equinix's documents", async () => {
  const { call, simulator } = await insightSetup();
  for (const [tool, args] of EVERY_JOB) await call(tool, args);
  const sent = simulator.requests.filter(({ operation }) => operation !== "token");
  expect([...new Set(sent.flatMap(contractProblems))]).toEqual([]);
});
