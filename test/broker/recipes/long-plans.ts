import { ended, plan, step } from "../plan/plans.ts";

export const MOST_TOKENS = 2500;

export const drain = (resource: string, include?: string[]) => ({
  change_type: "traffic_drain",
  spec: { resource, include },
});
export const undo = ({ change_id }: any) => ({ change_type: "undo", spec: { change_id } });

/** Proposes, confirms, and follows a change to its end. */
export const finish = async (broker: any, change: any) => ended(broker, await broker.change(change));

/** Pairs from two routers to two ports, with BGP: six steps a pair. The primaries are on dc-port-1. */
export function routedPairs({ ids, estate }: any, count: number) {
  const routers = ["dc-router-1", "ny-router-1"].map((name) => estate.routers.find((row) => row.name === name).uuid);
  const leg = (pair: number, side: number) => {
    const id = `pair-${pair}-${side ? "sec" : "pri"}`;
    const subnet = `198.18.${pair}.`;
    return [
      step(id, "connection_create", {
        type: "IP_VC",
        name: id,
        bandwidth_mbps: 50,
        a_side: { cloud_router_uuid: routers[side] },
        z_side: {
          port_uuid: side ? ids.secondPort : ids.port,
          link_protocol: { type: "dot1q", vlan_tag: 2000 + pair },
        },
        redundancy: side ? { priority: "SECONDARY", primary_uuid: `@pair-${pair}-pri.uuid` } : { priority: "PRIMARY" },
        notification_emails: ["noc@example.com"],
      }),
      step(`${id}-direct`, "routing_protocol_create", {
        connection_uuid: `@${id}.uuid`,
        type: "DIRECT",
        equinix_ipv4: `${subnet}${4 * side + 1}/30`,
      }),
      step(`${id}-bgp`, "routing_protocol_create", {
        connection_uuid: `@${id}.uuid`,
        type: "BGP",
        customer_asn: 65_100 + pair,
        ipv4: { peer_ip: `${subnet}${4 * side + 2}` },
      }),
    ];
  };
  return plan(...Array.from({ length: count }, (_, pair) => [...leg(pair, 0), ...leg(pair, 1)]).flat());
}

/** Builds those pairs. Both legs of one hear the same prefix, and carry a tenth of what they can. */
export async function addRoutedPairs(broker: any, count: number) {
  const { estate } = broker.simulator;
  const built = await finish(broker, routedPairs(broker.simulator, count));
  if (built.state !== "executed") throw new Error(JSON.stringify(built));
  for (const { uuid, name } of estate.connections.filter(({ name }) => name.startsWith("pair-"))) {
    estate.setAnnouncements(uuid, [`100.64.${name.split("-")[1]}.0/24`]);
    estate.setTraffic("connections", uuid, { load: 0.1 });
  }
  estate.refreshRoutes();
}

/** Streams, with an attachment and an alert rule for each of these connections. */
export function watching({ ids }: any, connections: any[]) {
  const streamOf = (index: number) => `stream-${Math.floor(index / 50)}`;
  const streams = [...new Set(connections.map((_, index) => streamOf(index)))];
  return plan(
    ...streams.map((name) => step(name, "stream_create", { name, project_id: ids.projects.production })),
    ...connections.map(({ uuid }, index) =>
      step(`attach-${index}`, "stream_asset_attach", {
        stream_uuid: `@${streamOf(index)}.uuid`,
        asset_type: "connections",
        asset_uuid: uuid,
        metrics_enabled: true,
      }),
    ),
    ...connections.map(({ uuid }, index) =>
      step(`rule-${index}`, "alert_rule_create", {
        stream_uuid: `@${streamOf(index)}.uuid`,
        name: `usage-${index}`,
        metrics: ["equinix.fabric.connection.bandwidth_tx.usage"],
        assets: [{ type: "connections", uuid }],
        method: "THRESHOLD",
        operand: "ABOVE",
        window: "PT15M",
        warning_threshold: 40_000_000,
      }),
    ),
  );
}
