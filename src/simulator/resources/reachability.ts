import { type Row, textAt, uuidOf } from "../json.ts";
import { isGone } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";
import { contains, FAMILIES, type Family } from "./addresses.ts";
import { isLinkUp, routerOf } from "./connections.ts";
import { isEstablished, LIVE_TABLES, prefixOf, routesOverLimit } from "./route-tables.ts";
import { protocolOf } from "./routing-protocols.ts";

export interface LegTruth {
  name: string;
  /** Its redundancy group. */
  service: string;
  router?: string;
  linkUp: boolean;
  /** The families in which BGP is established. */
  sessions: Family[];
  /** The link is up and, if it has BGP, so is a session. */
  works: boolean;
  /** The peer's prefixes that the router has installed through this leg. */
  installed: string[];
  advertised: string[];
}

export interface ServiceTruth {
  legs: string[];
  workingLegs: string[];
  /** The peer's prefixes that some router has installed, through any leg. */
  installed: string[];
  /** What the peer can reach: the prefixes that are advertised to it on any leg. */
  reaches: string[];
}

export interface RouterTruth {
  name: string;
  /** The BGP prefixes in its table. */
  reaches: string[];
  /** The prefixes of routes that passed the filters and did not fit the route limit. */
  overLimit: string[];
}

/** What works at this moment, whatever the API's snapshots say. Keys are uuids, and groups for services. */
export interface Reachability {
  legs: Record<string, LegTruth>;
  services: Record<string, ServiceTruth>;
  routers: Record<string, RouterTruth>;
}

const distinct = (prefixes: string[]): string[] => [...new Set(prefixes)].sort();

/** The prefixes of `before` that no one prefix of `after` equals or covers. */
export const lostPrefixes = (before: string[], after: string[]): string[] =>
  before.filter((prefix) => !after.some((other) => contains(other, prefix)));

function legTruth(org: Organisation, connection: Row, learned: Row[]): LegTruth {
  const router = routerOf(org, connection);
  const linkUp = isLinkUp(org, connection);
  const sessions = FAMILIES.filter((family) => isEstablished(org, connection, family));
  return {
    name: textAt(connection, "/name"),
    service: textAt(connection, "/redundancy/group"),
    router: router && uuidOf(router),
    linkUp,
    sessions,
    works: linkUp && (sessions.length > 0 || !protocolOf(org, connection, "BGP")),
    installed: distinct(learned.filter((each) => textAt(each, "/connection/uuid") === connection.uuid).map(prefixOf)),
    advertised: distinct(LIVE_TABLES.advertised(org, connection).map(prefixOf)),
  };
}

/** With `ifDown`, as if those ports, routers and connections had failed. */
export function reachabilityOf(org: Organisation, ifDown: string[] = []): Reachability {
  org.assumedDown = new Set(ifDown);
  const truth: Reachability = { legs: {}, services: {}, routers: {} };
  const learned = new Map<Row | undefined, Row[]>();
  for (const router of org.store.routers.rows.filter((row) => !isGone(row))) {
    const routes = LIVE_TABLES.active(org, router).filter(({ protocolType }) => protocolType === "BGP");
    learned.set(router, routes);
    truth.routers[uuidOf(router)] = {
      name: textAt(router, "/name"),
      reaches: distinct(routes.map(prefixOf)),
      overLimit: distinct(routesOverLimit(org, router).map(prefixOf)),
    };
  }
  for (const [group, connections] of org.groups) {
    if (connections.length === 0) continue;
    const legs = connections.map((row) => ({
      uuid: uuidOf(row),
      leg: legTruth(org, row, learned.get(routerOf(org, row)) ?? []),
    }));
    for (const { uuid, leg } of legs) truth.legs[uuid] = leg;
    truth.services[group] = {
      legs: legs.map(({ uuid }) => uuid).sort(),
      workingLegs: legs.flatMap(({ uuid, leg }) => (leg.works ? [uuid] : [])).sort(),
      installed: distinct(legs.flatMap(({ leg }) => leg.installed)),
      reaches: distinct(legs.flatMap(({ leg }) => leg.advertised)),
    };
  }
  org.assumedDown = new Set();
  return truth;
}
