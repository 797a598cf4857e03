import { SIMULATED_ACCOUNTS } from "../accounts.ts";
import { type Row, textAt, uuidOf } from "../json.ts";
import { FAMILIES, type Family, familyOf } from "../resources/addresses.ts";
import { routeAggregations, routeFilters } from "../resources/route-policies.ts";
import { protocolOf, setSession } from "../resources/routing-protocols.ts";
import { Organisation } from "../state/organisation.ts";
import { cycle, Random } from "../state/random.ts";
import { seedProjects } from "./base.ts";
import { Builder } from "./builder.ts";
import { MAIN_CUSTOMER } from "./index.ts";
import { seedReference } from "./reference.ts";
import { addPolicy, attachPolicy, refreshRouter } from "./routing.ts";

/** Few and nested, so that announcements, rules and aggregates often overlap. */
export const RANDOM_PREFIXES = [
  "10.0.0.0/8",
  "10.1.0.0/16",
  "10.1.1.0/24",
  "10.1.2.0/24",
  "10.1.2.128/25",
  "10.2.0.0/16",
  "10.2.1.0/24",
  "172.16.0.0/16",
  "172.16.5.0/24",
  "192.168.7.0/24",
  "2001:db8:1::/48",
  "2001:db8:1:1::/64",
  "2001:db8:2::/48",
];
const AGGREGATES = ["10.0.0.0/8", "10.1.0.0/16", "10.2.0.0/16", "172.16.0.0/12"];
/** Far below the real limits, so that a handful of prefixes can reach them. */
const IPV4_ROUTE_LIMITS = { BASIC: 10, STANDARD: 18 };
const METROS = ["DC", "NY"];
const BANDWIDTHS = [50, 200, 500, 1000];
const LOADS = [0.05, 0.2, 0.3, 0.6, 0.9];

/** The uuids of what was generated. The rows are in the simulator's `estate`. */
export interface RandomEstate {
  project: string;
  routers: string[];
  ports: string[];
  /** The primary leg comes first. A service that is not routed runs from ports. */
  services: { group: string; routed: boolean; legs: string[] }[];
  routeFilters: string[];
  routeAggregations: string[];
}

class Dice extends Random {
  chance(probability: number): boolean {
    return this.next() < probability;
  }

  times<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: least + Math.floor(this.next() * (most - least + 1)) }, (_, index) => make(index));
  }

  some<T>(items: readonly T[], most: number): T[] {
    return [...new Set(this.times(1, most, () => this.choose(items)))];
  }
}

function addPolicies(builder: Builder, dice: Dice) {
  const filter = (name: string, family: Family) => {
    const prefixes = RANDOM_PREFIXES.filter((prefix) => familyOf(prefix) === family);
    const rules = dice.some(prefixes, 4).map((prefix) => ({
      prefix,
      prefixMatch: dice.chance(0.3) ? "exact" : "orlonger",
    }));
    return addPolicy(builder, routeFilters, name, `BGP_IPv${family}_PREFIX_FILTER`, rules).policy;
  };
  const aggregation = (name: string) => {
    const rules = dice.some(AGGREGATES, 2).map((prefix) => ({ prefix }));
    return addPolicy(builder, routeAggregations, name, "BGP_IPv4_PREFIX_AGGREGATION", rules).policy;
  };
  return {
    filters: [...dice.times(2, 3, (index) => filter(`filter-${index + 1}`, 4)), filter("filter-v6", 6)],
    aggregations: dice.times(1, 2, (index) => aggregation(`summary-${index + 1}`)),
  };
}

function breakSomeSessions({ org, actor }: Builder, dice: Dice, leg: Row): void {
  const bgp = protocolOf(org, leg, "BGP") ?? {};
  const linkIsDown = textAt(leg, "/operation/operationalStatus") === "DOWN";
  for (const family of FAMILIES.filter((each) => bgp[`bgpIpv${each}`])) {
    const [peerIsSilent, isShut] = [linkIsDown || dice.chance(0.08), dice.chance(0.06)];
    if (peerIsSilent) org.silentPeers.add(`${bgp.uuid} ${family}`);
    if (isShut) org.store.routingProtocols.update(bgp, { [`bgpIpv${family}`]: { enabled: false } });
    if (peerIsSilent || isShut) setSession(actor, bgp, family, "DOWN");
  }
}

/** The legs of a service mostly agree in what they hear and how they filter it, and now and then do not. */
function routeService(
  builder: Builder,
  dice: Dice,
  legs: Row[],
  asn: number,
  policies: ReturnType<typeof addPolicies>,
) {
  const ipv6 = dice.chance(0.3);
  const prefixes = RANDOM_PREFIXES.filter((prefix) => ipv6 || familyOf(prefix) === 4);
  const filters = dice.some(policies.filters, 3);
  const settings = () => ({
    announced: dice.some(prefixes, 5),
    // A filter is attached to a connection once, so it cannot serve both directions there.
    inbound: dice.chance(0.3) ? filters[0] : undefined,
    outbound: dice.chance(0.4) ? filters[1] : undefined,
    aggregation: dice.chance(0.25) ? dice.choose(policies.aggregations) : undefined,
  });
  const usual = settings();
  for (const leg of legs) {
    const { announced, inbound, outbound, aggregation } = dice.chance(0.15) ? settings() : usual;
    builder.route(leg, { ipv6, asn });
    builder.org.announcements.set(leg, announced);
    if (inbound) attachPolicy(builder, routeFilters, inbound, leg, "INBOUND");
    if (outbound) attachPolicy(builder, routeFilters, outbound, leg, "OUTBOUND");
    if (aggregation) attachPolicy(builder, routeAggregations, aggregation, leg);
    breakSomeSessions(builder, dice, leg);
  }
}

/** A small routed estate that depends only on `seed`, with route tables that were refreshed at `now`. */
export function seedRandom(seed: number, now: number): { org: Organisation; generated: RandomEstate } {
  const org = new Organisation(MAIN_CUSTOMER, seed, now);
  const builder = new Builder(org, SIMULATED_ACCOUNTS.admin.userName);
  const dice = new Dice(~seed);
  const profiles = seedReference(builder.actor);
  const { production } = seedProjects(builder);
  for (const [code, totalIPv4RoutesMax] of Object.entries(IPV4_ROUTE_LIMITS))
    org.store.routerPackages.update(org.get("routerPackages", code), { totalIPv4RoutesMax });

  const routers = dice.times(2, 3, (index) =>
    builder.router(
      `router-${index + 1}`,
      cycle(METROS, index),
      production,
      dice.choose(["BASIC", "STANDARD", "ADVANCED"]),
    ),
  );
  const ports = dice.times(2, 4, (index) => {
    const metro = cycle(METROS, index);
    const device = { name: `${metro.toLowerCase()}-switch-${dice.choose([1, 2])}` };
    return builder.port(`port-${index + 1}`, metro, production, { physicalPortsSpeed: 10_000, device });
  });
  const policies = addPolicies(builder, dice);

  const services = dice.times(3, 5, (index) => {
    const routed = index < 2 || dice.chance(0.7);
    const starts = routed ? routers : ports;
    const ends = routed && dice.chance(0.5) ? ports : [dice.choose([profiles.aws, profiles.azure])];
    const [start, end] = [starts.indexOf(dice.choose(starts)), ends.indexOf(dice.choose(ends))];
    const bandwidth = dice.choose(BANDWIDTHS);
    const name = `service-${index + 1}`;
    const primary = builder.connect({
      name: `${name}-pri`,
      bandwidth,
      from: cycle(starts, start),
      to: cycle(ends, end),
    });
    const legs = [primary];
    if (dice.chance(0.7)) {
      const from = cycle(starts, start + Number(dice.chance(0.8)));
      const to = cycle(ends, end + Number(dice.chance(0.8)));
      const size = dice.chance(0.8) ? bandwidth : dice.choose(BANDWIDTHS);
      legs.push(builder.connect({ name: `${name}-sec`, bandwidth: size, from, to, primary }));
    }
    for (const leg of legs) {
      org.traffic.set(leg, { load: dice.choose(LOADS) });
      if (!dice.chance(0.05)) continue;
      org.store.connections.update(leg, { operation: { operationalStatus: "DOWN" } });
      org.traffic.set(leg, { load: 0 });
    }
    if (routed) routeService(builder, dice, legs, 64_600 + index, policies);
    return { group: textAt(primary, "/redundancy/group"), routed, legs: legs.map(uuidOf) };
  });
  for (const router of routers) refreshRouter(builder, router, 0);

  const generated = {
    project: textAt(production, "/projectId"),
    routers: routers.map(uuidOf),
    ports: ports.map(uuidOf),
    services,
    routeFilters: policies.filters.map(uuidOf),
    routeAggregations: policies.aggregations.map(uuidOf),
  };
  return { org, generated };
}
