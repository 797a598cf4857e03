import { describe, expect, it } from "vitest";
import { EVERY_TOOLSET } from "../support/harness.ts";
import { changeSetup } from "./support.ts";
import { unroutedConnection, workingChange } from "./working-specs.ts";

// It is reserved on the port that the connection leaves.
const VLAN_ON_NEW_PORT = 3;
const plan = (...steps: [string, any][]) => ({
  steps: steps.map(([change_type, spec], index) => ({ id: `s${index + 1}`, change_type, spec })),
});

describe("routing", () => {
  it("refuses what Equinix rules out, and takes what is next to it", async () => {
    const { ids, refusal, propose } = await changeSetup();
    const bgp = (fields: any) => ({ connection_uuid: ids.routerConnection, uuid: ids.bgpProtocol, ...fields });
    const refused = (fields: any) => refusal("routing_protocol_update", bgp(fields));
    for (const customer_asn of [112, 23_456, 64_496, 64_511, 64_600, 65_535, 65_551, 4_200_000_002, 2 ** 32 - 1])
      expect(await refused({ customer_asn })).toContain("customer_asn: is reserved");
    expect(await refused({ ipv4: { prepend_count: 2 } })).toContain("must be 0, 1, 3 or 5");
    for (const bgp_auth_key of ["k".repeat(81), "clé"])
      expect(await refused({ bgp_auth_key })).toContain("at most 80 ASCII");
    for (const customer_asn of [64_495, 64_512, 65_534, 65_552, 4_200_000_003])
      await propose("routing_protocol_update", bgp({ customer_asn }));
    await propose("routing_protocol_update", bgp({ ipv4: { prepend_count: 5 }, bgp_auth_key: "k".repeat(80) }));
  });

  it("refuses an address that no end of a link can have", async () => {
    const { simulator, refusal, make, propose } = await changeSetup();
    const on = { connection_uuid: unroutedConnection(simulator) };
    const refused = (fields: any) => refusal("routing_protocol_create", { ...on, ...fields });
    for (const [fields, words] of [
      [{ equinix_ipv4: "192.0.2.0/30" }, "network address"],
      [{ equinix_ipv4: "192.0.2.7/29" }, "broadcast address"],
      [{ equinix_ipv4: "192.0.2.1/32" }, "from /28 to /31"],
      [{ equinix_ipv4: "192.0.2.1/8" }, "from /28 to /31"],
      [{ equinix_ipv4: "224.0.0.1/30" }, "multicast"],
      [{ equinix_ipv4: "127.0.0.1/30" }, "loopback"],
      [{ equinix_ipv6: "2001:db8:5::1/128" }, "to /127"],
      [{ equinix_ipv6: "2001:db8:5::/126" }, "network address"],
    ] as const)
      expect(await refused({ type: "DIRECT", ...fields })).toContain(words);
    await propose("routing_protocol_create", { ...on, type: "DIRECT", equinix_ipv4: "192.0.2.0/31" });

    await make("routing_protocol_create", { ...on, type: "DIRECT", equinix_ipv4: "192.0.2.1/30" });
    const peer = (peer_ip: string) => ({ type: "BGP", customer_asn: 65_010, ipv4: { peer_ip } });
    expect(await refused(peer("192.0.2.0"))).toContain("network address");
    expect(await refused(peer("192.0.2.3"))).toContain("broadcast address");
  });
});

describe("a stream", () => {
  it.each([
    ["stream_asset_attach", "assetsCount", 50],
    ["alert_rule_create", "alertRulesCount", 50],
    ["stream_subscription_create", "streamSubscriptionsCount", 3],
  ])("takes %s up to its quota", async (name, counter, most) => {
    const { simulator, estate, ids, propose, refusal } = await changeSetup();
    const { spec } = workingChange(simulator, name);
    estate.update("streams", ids.stream, { [counter]: most - 1 });
    await propose(name, spec);
    estate.update("streams", ids.stream, { [counter]: most });
    expect(await refusal(name, spec)).toContain(`holds at most ${most}`);
  });

  it("that is full can still switch an asset's metrics, or swap an asset in a plan", async () => {
    const { estate, ids, propose } = await changeSetup();
    estate.update("streams", ids.stream, { assetsCount: 50 });
    const held = { stream_uuid: ids.stream, asset_type: "ports", asset_uuid: ids.port };
    await propose("stream_asset_attach", { ...held, metrics_enabled: false });
    const metro = { ...held, asset_type: "metros", asset_uuid: "SV" };
    await propose("plan", plan(["stream_asset_detach", held], ["stream_asset_attach", metro]));
  });

  it("counts what the earlier steps of a plan add", async () => {
    const { simulator, ids, refusal } = await changeSetup();
    const { spec } = workingChange(simulator, "stream_subscription_create");
    const named = (name: string): [string, any] => [
      "stream_subscription_create",
      { ...spec, body: { ...spec.body, name } },
    ];
    expect(await refusal("plan", plan(named("third"), named("fourth")))).toMatch(/Step s2: .*at most 3 subscriptions/);
    const streams = [1, 2, 3, 4, 5, 6].map((serial): [string, any] => [
      "stream_create",
      { name: `stream-${serial}`, project_id: ids.projects.production },
    ]);
    expect(await refusal("plan", plan(...streams))).toMatch(/at most 5 streams, and project \S+ has 5/);
  });
});

it("an asset joins an alert rule that Terraform made, whose own asset keeps its spelling", async () => {
  const { ids, make, call, confirm, refusal } = await changeSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
  const alert_rule_request = {
    type: "METRIC_ALERT",
    name: "from-terraform",
    metricSelector: { include: ["equinix.fabric.connection.bandwidth_rx.usage"] },
    resourceSelector: { include: [`*/connections/${ids.routerConnection}`] },
    detectionMethod: { type: "THRESHOLD", warningThreshold: "1000" },
  };
  const { result } = await confirm(
    await call("create_stream_alert_rule", { stream_uuid: ids.stream, alert_rule_request }),
  );
  const watching = (...uuids: string[]) => ({
    stream_uuid: ids.stream,
    uuid: result.uuid,
    assets: uuids.map((uuid) => ({ type: "connections", uuid })),
  });
  expect(await refusal("alert_rule_update", watching(ids.routerConnection))).toContain("no_change");
  expect(await refusal("alert_rule_update", watching(ids.secondRouterConnection))).toContain("refused_by_policy");
  const { sent } = await make("alert_rule_update", watching(ids.routerConnection, ids.secondRouterConnection));
  expect(sent.resourceSelector.include).toEqual([
    `*/connections/${ids.routerConnection}`,
    `/fabric/v4/connections/${ids.secondRouterConnection}`,
  ]);
});

it("a resize tells the approver that it stands for 24 hours", async () => {
  const { ids, make } = await changeSetup();
  const uuid = ids.routerConnection;
  expect((await make("connection_update", { uuid, bandwidth_mbps: 2000 })).form).toContain("for 24 hours");
  expect((await make("connection_update", { uuid, name: "renamed" })).form).not.toContain("24 hours");
});

describe("a connection or a router takes one field an update", () => {
  it("and says how to change two", async () => {
    const { ids, refusal, refused } = await changeSetup({ env: { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET } });
    for (const text of [
      await refusal("connection_update", { uuid: ids.routerConnection, name: "two", bandwidth_mbps: 2000 }),
      JSON.stringify(await refused("update_router", { router_uuid: ids.router, name: "two", term_length: 12 })),
    ])
      expect(text).toMatch(/changes name and \w+.*one after another.*plan/);
  });

  it("and a plan makes several, each priced from where the last one ends", async () => {
    const { simulator, ids, propose, confirm, refusal } = await changeSetup();
    const connection = (fields: any): [string, any] => ["connection_update", { uuid: ids.routerConnection, ...fields }];
    const router = (fields: any): [string, any] => ["router_update", { uuid: ids.router, ...fields }];
    const proposal = await propose(
      "plan",
      plan(
        connection({ name: "renamed" }),
        connection({ bandwidth_mbps: 2000 }),
        connection({ term_months: 24 }),
        router({ package: "PREMIUM" }),
        router({ term_months: 12 }),
      ),
    );
    const prices = proposal.steps.map((step: any) => step.price_context);
    expect(prices[2].monthly_before).toBe(prices[1].monthly_after);
    expect(prices[4].monthly_before).toBe(prices[3].monthly_after);
    expect(await confirm(proposal)).toMatchObject({ executed: true });
    expect(simulator.writes().map(({ body }: any) => body.map(({ path }: any) => path))).toEqual([
      ["/name"],
      ["/bandwidth"],
      ["/order/termLength"],
      ["/package/code"],
      ["/order/termLength"],
    ]);
    const twice = plan(connection({ bandwidth_mbps: 5000 }), connection({ bandwidth_mbps: 500 }));
    expect(await refusal("plan", twice)).toContain("repeats or reworks step s1");
  });

  it("and a plan moves a connection's port and then its VLAN", async () => {
    const { simulator, estate, ids, make, propose, confirm } = await changeSetup();
    const { uuid } = (await make("connection_create", workingChange(simulator, "connection_create").spec)).outcome
      .result;
    const moves = [{ a_port_uuid: ids.secondPort }, { a_vlan_tag: VLAN_ON_NEW_PORT }];
    const steps = moves.map((fields): [string, any] => ["connection_update", { uuid, ...fields }]);
    expect(await confirm(await propose("plan", plan(...steps)))).toMatchObject({ executed: true });
    expect(estate.get("connections", uuid).aSide.accessPoint).toMatchObject({
      port: { uuid: ids.secondPort },
      linkProtocol: { vlanTag: VLAN_ON_NEW_PORT },
    });
  });
});

it("a router on the Z side limits its connection, and gives it routing", async () => {
  const { estate, ids, refusal, propose } = await changeSetup();
  const uuid = ids.routerConnection;
  const { name } = estate.update("connections", uuid, (row) => {
    [row.aSide, row.zSide] = [{ accessPoint: { type: "COLO", port: { uuid: ids.port } } }, row.aSide];
  });
  expect(await refusal("connection_update", { uuid, bandwidth_mbps: 100_000 })).toContain("package allows");
  await propose("route_filter_detach", { connection_uuid: uuid, route_filter_uuid: ids.routeFilter });

  for (const other of estate.connections)
    if (other.uuid !== uuid) estate.update("connections", other.uuid as string, { bandwidth: 10 });
  expect(await refusal("router_update", { uuid: ids.router, package: "LAB" })).toContain(`\\"${name}\\" has more`);
});

it("a partner whose link has no status is not called up", async () => {
  const { estate, ids, propose } = await changeSetup();
  const { primary, secondary } = ids.redundantPair;
  const move = () => propose("connection_update", { uuid: primary, a_vlan_tag: 3001 });
  expect((await move()).risk).toBe("caution");
  estate.update("connections", secondary, { operation: { operationalStatus: undefined } });
  const { risk, impact } = await move();
  expect([risk, impact[0].message]).toEqual(["unknown", expect.stringContaining("link status unknown")]);
});
