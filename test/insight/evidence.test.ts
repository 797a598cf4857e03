import { describe, expect, test } from "vitest";
import { ACCEPT, connect, simulate } from "../support/harness.ts";
import { ALWAYS, findingOf, insightSetup, kindsOf } from "./support.ts";

const MINUTE = 60_000;
const OPERATING = { env: { EQUINIX_MCP_TOOLSETS: "default,operate" }, onForm: () => ACCEPT };

async function change(call: any, proposal: object) {
  const { confirm_token } = await call("fabric_propose_change", proposal);
  expect(await call("fabric_confirm_change", { confirm_token })).toMatchObject({ executed: true });
}

describe("a status", () => {
  test.each([
    [undefined, ["DOWN"], "DOWN", "down"],
    ["UP", ["DOWN"], "DOWN", "down"],
    [undefined, ["UP", "DOWN"], "PARTIAL", "down"],
    [undefined, ["UP", undefined], null, "unknown"],
    [undefined, [], null, "unknown"],
    ["UP", [undefined], "UP", "ok"],
    [undefined, ["UP", "UP"], "UP", "ok"],
  ])("of %s on a port with members %j is %s", async (own, members, link, label) => {
    const { simulator, call } = await insightSetup({ connections: 0 });
    const resource = simulator.ids.port;
    simulator.estate.update("ports", resource, (port: any) => {
      port.operation.operationalStatus = own;
      port.physicalPorts = members.map((operationalStatus) => ({ operation: { operationalStatus } }));
    });
    expect((await call("fabric_check_health", { resource })).counts.ports).toEqual({ total: 1, [label]: 1 });
    const found = await call("fabric_search", { resource: "ports", where: { uuid: resource }, fields: ["link"] });
    expect(found.rows).toEqual([[link]]);
  });

  test("that is missing is unknown, and neither ok nor stuck", async () => {
    const { simulator, call, row } = await insightSetup({ healthy: true });
    const { estate, ids } = simulator;
    estate.update("connections", ids.routerConnection, { operation: { operationalStatus: undefined } });
    estate.update("routers", ids.router, { state: undefined });
    estate.update("networks", (estate.networks[0] as any).uuid, { state: undefined, operation: undefined });
    const health = await call("fabric_check_health");
    expect(kindsOf(health)).toEqual(Array(3).fill("status_unknown"));
    for (const list of ["connections", "routers", "networks"]) expect(health.counts[list].unknown).toBe(1);
    expect((await call("fabric_draw_topology")).counts).toMatchObject({ at_fault_or_stuck: 0, status_unknown: 2 });

    for (const { uuid } of estate.under("streamSubscriptions", row("production").uuid) as any[])
      estate.update("streamSubscriptions", uuid, { state: undefined });
    const monitoring = await call("fabric_check_monitoring", { resource: ids.routerConnection });
    expect(monitoring.counts.connections).toEqual({ total: 1, unknown: 1 });
  });

  test.each([[{ operation: { operationalStatus: undefined } }], [{ state: undefined, operation: undefined }]])(
    "that is missing on the other leg does not survive, and is not down: %j",
    async (missing) => {
      const { simulator, call } = await insightSetup({ healthy: true });
      const all: any[] = [...simulator.estate.connections];
      const lost = all.find((one) => one.type === "EVPL_VC" && one.redundancy?.priority === "SECONDARY");
      const other = all.find((one) => one !== lost && one.redundancy?.group === lost.redundancy.group);
      const { counts } = await call("fabric_check_resilience", { if_down: lost.uuid });
      expect(counts.services).toEqual({ total: 1, survives: 1 });
      simulator.estate.update("connections", other.uuid, missing);
      expect(kindsOf(await call("fabric_check_resilience", { if_down: lost.uuid }))).toEqual(["unknown"]);
    },
  );
});

test("a router on the Z side keeps its connection in health, resilience and the topology", async () => {
  const { simulator, call } = await insightSetup();
  const { router, routerConnection } = simulator.ids;
  const answers = async () => [
    (await call("fabric_check_health", { resource: router })).counts,
    (await call("fabric_check_resilience", { if_down: router })).finding_counts,
    (await call("fabric_draw_topology", { resource: router })).counts,
    (await call("fabric_explain_route", { resource: routerConnection, prefix: "10.0.0.1" })).connections_checked,
  ];
  const before = await answers();
  simulator.estate.update("connections", routerConnection, (row) => {
    [row.aSide, row.zSide] = [row.zSide, row.aSide];
  });
  expect(await answers()).toEqual(before);
});

describe("a link at 95% for 15 minutes of every hour", () => {
  async function bursting() {
    const setup = await insightSetup({ healthy: true });
    const resource = setup.simulator.ids.routerConnection;
    setup.simulator.estate.setTraffic("connections", resource, { load: 0.1, bursts: 0.95 });
    return { ...setup, check: (since?: string) => setup.call("fabric_check_capacity", { resource, since }) };
  }

  test.each([undefined, "24h", "30d", "60d"])("is hot over %s", async (since) => {
    const { check } = await bursting();
    expect(findingOf(await check(since), "hot")).toMatchObject({ p95_percent: 95, peak_percent: 95 });
  });

  test("is hot by its last day if Fabric refuses a week of 5-minute samples", async () => {
    const { simulator, check } = await bursting();
    simulator.inject({ match: ({ rawBody }) => rawBody.includes("PT5M"), status: 400, times: ALWAYS });
    const result = await check();
    expect(findingOf(result, "hot")).toMatchObject({ p95_percent: 95 });
    expect(result.notes.join()).toContain("earlier bursts are unknown");
  });

  test("is said to be unknown if those samples cannot be read", async () => {
    const { simulator, check } = await bursting();
    simulator.inject({ match: ({ rawBody }) => rawBody.includes("PT5M"), status: 403, times: ALWAYS });
    expect(await check()).toMatchObject({
      partial: true,
      could_not_read: [{ what: expect.stringContaining("bursts") }],
    });
  });
});

describe("no events", () => {
  test("is not no changes, for an asset that is on no stream", async () => {
    const { simulator, call } = await insightSetup({ healthy: true, eventsNeedStream: true }, OPERATING);
    const uuid = simulator.ids.routerConnection;
    simulator.estate.remove("streamAssets", uuid);
    await change(call, { change_type: "connection_update", spec: { uuid, name: "renamed" } });
    for (const scope of [{ resource: uuid }, { metro: "DC" }, {}]) {
      const result = await call("fabric_list_changes", { ...scope, since: "1h" });
      expect(result).toMatchObject({ findings: [], changed_without_events: [{ uuid, name: "renamed" }] });
      expect(result.on_no_stream).toContainEqual({ uuid, name: "renamed", project: "Production" });
      expect(result.notes.join()).toContain("on no stream");
    }
  });

  test("needs no warning for an asset that is on one", async () => {
    const { simulator, call } = await insightSetup({ healthy: true, eventsNeedStream: true });
    const result = await call("fabric_list_changes", { resource: simulator.ids.routerConnection, since: "1h" });
    for (const field of ["on_no_stream", "changed_without_events", "notes"]) expect(result).not.toHaveProperty(field);
  });

  test("leaves flapping unknown for a session that has just changed", async () => {
    const { simulator, call } = await insightSetup({ healthy: true });
    const resource = simulator.ids.routerConnection;
    const bgp: any = simulator.estate.under("routingProtocols", resource).find(({ type }) => type === "BGP");
    const operation = {
      operationalStatus: "DOWN",
      opStatusChangedAt: new Date(simulator.now() - MINUTE).toISOString(),
    };
    simulator.estate.update("routingProtocols", bgp.uuid, { bgpIpv4: { operation } });
    const result = await call("fabric_check_health", { resource });
    expect(findingOf(result, "bgp_down").changes_in_30m).toBe("unknown");
    expect(result.notes.join()).toContain("flapping is unknown");
  });
});

test("an alert rule counts in percent, and with its assets written as Terraform writes them", async () => {
  const { simulator, call } = await insightSetup({ healthy: true });
  const resource = simulator.ids.routerConnection;
  const rule: any = simulator.estate.alertRules.find((one) => JSON.stringify(one.resourceSelector).includes(resource));
  const withThreshold = (warningThreshold: string) => {
    simulator.estate.update("alertRules", rule.uuid, (row: any) => {
      row.resourceSelector.include = [`*/connections/${resource}`];
      row.metricSelector.include = ["rx", "tx"].map((way) => `equinix.fabric.connection.bandwidth_${way}.utilization`);
      Object.assign(row.detectionMethod, { warningThreshold, criticalThreshold: undefined });
    });
    return call("fabric_check_monitoring", { resource });
  };
  for (const percent of [80, 30])
    expect(await withThreshold(`${percent}`)).toMatchObject({
      findings: [],
      covered: [{ threshold_percent: percent }],
    });
  expect(findingOf(await withThreshold("120"), "unreachable_threshold").propose.spec).toMatchObject({
    warning_threshold: 80,
    critical_threshold: 90,
  });
});

test("nothing is suggested for a stream that is full", async () => {
  const { simulator, call } = await insightSetup({ connections: 20 });
  const suggested = async () => {
    const result = await call("fabric_check_monitoring", { fresh: true });
    return ["not_attached", "no_rule"].map((kind) => findingOf(result, kind).propose?.change_type);
  };
  expect(await suggested()).toEqual(["alerts_ensure", "alerts_ensure"]);
  for (const { uuid } of simulator.estate.streams as any[])
    simulator.estate.update("streams", uuid, { assetsCount: 50, alertRulesCount: 50 });
  expect(await suggested()).toEqual([undefined, undefined]);
});

describe("hints", () => {
  test.each([
    ["default,provision", "fabricManager", "the operate toolset"],
    ["default,mutate", "fabricManager", "the operate toolset"],
    ["default,operate", "fabricManager", "the provision toolset"],
    ["default,operate,provision", "fabricOperator", "the level fabricManager"],
  ])("with %s as %s, every suggested change can be proposed", async (toolsets, level, needed) => {
    const env = { EQUINIX_MCP_TOOLSETS: toolsets, EQUINIX_MCP_LEVEL: level };
    const { call, attempt } = await insightSetup({ connections: 20 }, { env, onForm: () => ACCEPT });
    const findings = [];
    for (const tool of ["fabric_check_health", "fabric_check_monitoring"])
      findings.push(...(await call(tool)).findings);
    const proposals = findings.flatMap(({ propose }) => propose ?? []);
    // The mutate toolset can make none of the changes that these tools suggest.
    expect(proposals.length === 0).toBe(toolsets === "default,mutate");
    for (const propose of proposals) expect((await attempt("fabric_propose_change", propose)).error).toBeUndefined();
    expect(findings.map(({ next_step }) => next_step).join()).toContain(`Proposing that here needs ${needed}.`);
  });

  test.each([
    ["insight,probe", "fabricViewer", "create_router_command (needs the level fabricOperator)"],
    ["insight", "fabricViewer", "create_router_command (needs the probe toolset)"],
    ["insight,probe", "fabricOperator", "ping it with create_router_command. Then"],
  ])("with %s as %s, a tool that is off is named as such", async (toolsets, level, hint) => {
    const env = { EQUINIX_MCP_TOOLSETS: toolsets, EQUINIX_MCP_LEVEL: level };
    const { call, refused } = await insightSetup({ connections: 20 }, { env });
    expect(findingOf(await call("fabric_check_health"), "bgp_down").next_step).toContain(hint);
    const { next_step } = await refused("fabric_check_health", { resource: "nothing" });
    expect(next_step).toBe("Find it with fabric_search (needs the core toolset).");
  });
});

describe.each([
  ["slow", 20 * MINUTE],
  ["fast", -20 * MINUTE],
])("with this machine's clock 20 minutes %s", (_, ahead) => {
  test("the change list has what was just changed, and who sent it", async () => {
    const { simulator, call } = await insightSetup({ healthy: true }, OPERATING);
    simulator.advance(ahead);
    const uuid = simulator.ids.routerConnection;
    await change(call, { change_type: "connection_update", spec: { uuid, name: "renamed" } });
    simulator.advance(2000);
    await call("fabric_get", { resource: "connections", id: uuid });
    const result = await call("fabric_list_changes", { since: "5m" });
    expect(result.could_not_read).toBeUndefined();
    expect(result.sent_by_you_here).toHaveLength(1);
    expect(findingOf(result, "user_change", "renamed").timeline).toContainEqual(
      expect.objectContaining({ change_id: result.sent_by_you_here[0].change_id }),
    );
  });

  test.each(["credentials", "a ready-made token"])(
    "ages, expiry and relative times are Fabric's, with %s",
    async (kind) => {
      const simulator = await simulate({ healthy: true });
      simulator.advance(ahead);
      const token = {
        EQUINIX_API_CLIENTID: "",
        EQUINIX_API_CLIENTSECRET: "",
        EQUINIX_API_TOKEN: simulator.issueToken(),
      };
      const { call } = await connect(simulator, { env: kind === "credentials" ? {} : token });
      const ago = (minutes: number) => new Date(simulator.now() - minutes * MINUTE).toISOString();
      const [young, old] = (simulator.estate.connections as any[]).slice(0, 2).map(({ uuid }, index) => {
        const changelog = { createdDateTime: ago(index ? 35 : 25), updatedDateTime: ago(index ? 35 : 25) };
        return simulator.estate.update("connections", uuid, {
          changelog,
          operation: { equinixStatus: "PROVISIONING" },
        });
      });
      const [lapsed] = (simulator.estate.serviceTokens as any[]).map(({ uuid }, index) =>
        simulator.estate.update("serviceTokens", uuid, { expirationDateTime: ago(index ? -5 : 5) }),
      );

      const recent = await call("fabric_search", {
        resource: "connections",
        where: { created: "30m" },
        fields: ["uuid"],
      });
      expect(recent.rows).toEqual([[young.uuid]]);
      const expired = await call("fabric_search", { resource: "service_tokens", status: "EXPIRED", fields: ["name"] });
      expect(expired.rows).toEqual([[lapsed.name]]);
      const health = await call("fabric_check_health");
      expect(health.could_not_read).toBeUndefined();
      expect(health.findings.filter(({ kind }: any) => kind === "stuck")).toMatchObject([
        { uuid: old.uuid, age: "35m" },
      ]);
    },
  );
});
