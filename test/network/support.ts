import { brokerSetup } from "../support/broker.ts";

export const OFF = { ipv4: { enabled: false }, ipv6: { enabled: false } };

export const bgpOf = (estate, connection: string) =>
  estate.under("routingProtocols", connection).find((row) => row.type === "BGP");

export const bgpUpdate = (estate, connection_uuid: string, fields: any) => ({
  change_type: "routing_protocol_update",
  spec: { connection_uuid, uuid: bgpOf(estate, connection_uuid).uuid, ...fields },
});

/** A plan whose steps are named s1, s2 and so on. */
export const planOf = (...changes: any[]) => ({
  change_type: "plan",
  spec: { steps: changes.map((change, index) => ({ id: `s${index + 1}`, ...change })) },
});

/** Each impact as `step risk kind service`. */
export const linesOf = ({ impact = [] }: any) =>
  impact.map(({ step, risk, kind, service }) => [step, risk, kind, service].filter(Boolean).join(" "));

export const messageOf = ({ impact }: any, kind: string) => impact.find((each) => each.kind === kind)?.message;

/** The broker on a simulator, with changes by the names of what they act on. */
export async function impactSetup(simulatorOptions?: any, options?: any) {
  const broker = await brokerSetup(options, simulatorOptions);
  const { estate } = broker.simulator;
  const id = (name: string): string =>
    [
      ...estate.connections,
      ...estate.ports,
      ...estate.routers,
      ...estate.routeFilters,
      ...estate.routeAggregations,
    ].find((row) => row.name === name)?.uuid as string;
  const update = (name: string, fields: any) => ({
    change_type: "connection_update",
    spec: { uuid: id(name), ...fields },
  });
  return {
    ...broker,
    estate,
    id,
    update,
    bgp: (name: string, fields: any = OFF) => bgpUpdate(estate, id(name), fields),
    resize: (name: string, bandwidth_mbps: number) => update(name, { bandwidth_mbps }),
    attach: (filter: string, name: string, direction: string) => ({
      change_type: "route_filter_attach",
      spec: { route_filter_uuid: id(filter), connection_uuid: id(name), direction },
    }),
    ifDown: (if_down: string) => broker.call("fabric_check_resilience", { if_down }),
  };
}
