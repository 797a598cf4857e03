import type { Row } from "../json.ts";
import type { Base } from "./base.ts";
import type { Builder, Order } from "./builder.ts";

export interface Pair {
  primary: Row;
  secondary: Row;
}

export function addPair(builder: Builder, order: Order, secondLeg: Partial<Order>): Pair {
  const primary = builder.connect({ ...order, name: `${order.name}-pri` });
  return { primary, secondary: builder.connect({ ...order, name: `${order.name}-sec`, primary, ...secondLeg }) };
}

export const NAMED_CONNECTIONS = 6;

/** The connections that `ids` names. They are healthy, but stand on flawed ports in an estate with faults. */
export function seedNamedPairs(builder: Builder, { named, profiles, projects, networks }: Base, flawed: boolean) {
  const routed = addPair(
    builder,
    { name: "prod-aws", bandwidth: 1000, from: named.router, to: profiles.aws },
    { from: named.secondRouter },
  );
  builder.route(routed.primary, { ipv6: true });
  builder.route(routed.secondary, { ipv6: true });

  const port = (name: string, metro: string, device: string) =>
    builder.port(name, metro, projects.production, flawed ? { device: { name: device } } : {});
  const dallas = [port("da-port-1", "DA", "******"), flawed ? port("da-port-2", "DA", "******") : named.port] as const;
  const redundant = addPair(
    builder,
    { name: "payments-aws", bandwidth: 500, from: dallas[0], to: profiles.aws },
    { from: dallas[1] },
  );

  // The port names promise diversity, and have the priorities the wrong way round.
  const chicago = [
    port("ch-port-SEC", "CH", "ch1-edge-1"),
    flawed ? port("ch-port-PRI", "CH", "ch1-edge-1") : named.remotePort,
  ] as const;
  const lan = addPair(
    builder,
    { name: "office-lan", bandwidth: 200, from: chicago[0], to: networks.EVPLAN },
    { from: chicago[1] },
  );
  return { routed, redundant, lan, dallas, chicago };
}

export type NamedPairs = ReturnType<typeof seedNamedPairs>;
