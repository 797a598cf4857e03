// Follows routes from each peer through its inbound filters into the router, and out again through aggregations and
// outbound filters. The snapshots say what the peers announce. Sessions and policies are as the network has them now.
import { isAtRouteLimit } from "../resources/routers/route-limit.ts";
import type { Route } from "../resources/routes/model.ts";
import { contains, FAMILIES, type Family, longestMatch, networkText, type Prefix } from "../util/prefixes.ts";
import { type Certainty, exchangesRoutes, sessionOf, works } from "./leg-status.ts";
import { routerUuidOf } from "./links.ts";
import { denialBy } from "./routes.ts";
import {
  type AttachedPolicy,
  ifRead,
  type Leg,
  membersIn,
  type NetworkState,
  type Read,
  type RouteSnapshot,
  routerOf,
  serviceIdOf,
  servicesIn,
} from "./state.ts";

export function distinctRoutes(routes: Route[]): Route[] {
  const byText = new Map<string, Route>();
  for (const route of routes) byText.set(route.text, route);
  return [...byText.values()];
}

/** The routes of `before` that no route of `after` equals or covers, so that longest match finds no path. */
export function uncovered(before: Route[], after: Route[]): Route[] {
  if (before.length === 0) return before;
  const kept = new Set(after.map(({ text }) => text));
  const gone = distinctRoutes(before.filter(({ text }) => !kept.has(text)));
  return gone.filter(({ prefix }) => !after.some((other) => contains(other.prefix, prefix)));
}

const tableOf = (network: NetworkState, leg: Leg) => ifRead(routerOf(network, leg)?.table);

// Every step of a plan asks again, and a step replaces only the legs that it alters.
const heardOn = new WeakMap<Leg, { table?: RouteSnapshot; routes: Route[] }>();

/** What the snapshots show its peer to announce. */
function heardBy(network: NetworkState, leg: Leg): Route[] {
  const [table, known] = [tableOf(network, leg), heardOn.get(leg)];
  if (known && known.table === table) return known.routes;
  const { uuid } = leg.connection;
  const installed = table?.routes.filter((route) => route.connectionUuid === uuid) ?? [];
  const heard = [...(ifRead(leg.received)?.routes ?? []), ...installed].filter(({ isFromBgp }) => isFromBgp);
  const routes = distinctRoutes(heard).map((route) => ({ ...route, connectionUuid: uuid }));
  heardOn.set(leg, { table, routes });
  return routes;
}

/** Whether no snapshot shows what this session's peer announces: none has routes, and none was taken while it was up. */
export function isUnseen(network: NetworkState, leg: Leg, family: Family): boolean {
  const session = sessionOf(leg, family);
  if (!session || heardBy(network, leg).some(({ prefix }) => prefix.family === family)) return false;
  const takenAt = Math.max(tableOf(network, leg)?.takenAt ?? 0, ifRead(leg.received)?.takenAt ?? 0);
  return session.state !== "up" || takenAt <= (Date.parse(session.since ?? "") || 0);
}

/** Whether what it advertises is worked out from its router's table. If not, its own snapshot is taken as it stands. */
export const isWorkedOut = (network: NetworkState, leg: Leg) =>
  leg.filters !== undefined && tableOf(network, leg)?.takenAt !== undefined && !!ifRead(leg.sessions)?.length;

/** The routes that each leg takes from its peer and sends to it. */
export type LegRoutes = Record<"accepted" | "advertised", (leg: Leg) => Route[]>;

/** The routes of one network, at one certainty. Each table is worked out once. */
export class RouteFlow {
  readonly #network: NetworkState;
  readonly #certainty: Certainty;
  readonly #services: Map<string, Leg[]>;
  readonly #members: Map<string, Leg[]>;
  readonly #accepted = new Map<string, Route[]>();
  readonly #paths = new Map<string, Route[]>();
  readonly #advertised = new Map<string, Route[]>();

  constructor(
    network: NetworkState,
    certainty: Certainty,
    services = servicesIn(network),
    members = membersIn(network),
  ) {
    this.#network = network;
    this.#certainty = certainty;
    this.#services = services;
    this.#members = members;
  }

  /** The peer's routes that the router takes through this leg. */
  accepted(leg: Leg): Route[] {
    return once(this.#accepted, leg.connection.uuid, () => {
      const network = this.#network;
      const heard = heardBy(network, leg);
      if (this.#certainty === "sure")
        return this.#crossing(leg, "INBOUND", heard).filter(({ text }) => !leg.doubts?.notInstalled.has(text));
      // The legs of a service lead to one peer, so the best guess for an unseen session is what its partners hear.
      const unseen = FAMILIES.filter((family) => isUnseen(network, leg, family));
      if (unseen.length === 0) return this.#crossing(leg, "INBOUND", heard);
      const guessed = this.#partnersOf(leg)
        .flatMap((partner) => heardBy(network, partner))
        .filter(({ prefix }) => unseen.includes(prefix.family))
        .map((route) => ({ ...route, connectionUuid: leg.connection.uuid }));
      return this.#crossing(leg, "INBOUND", distinctRoutes([...heard, ...guessed]));
    });
  }

  /** Every BGP path of a router, before its route limit. Those of connections that were not read stay as they are. */
  paths(routerUuid: string): Route[] {
    return once(this.#paths, routerUuid, () => {
      const { routers, legs } = this.#network;
      const table = ifRead(routers.get(routerUuid)?.table)?.routes ?? [];
      return [
        ...table.filter(({ isFromBgp, connectionUuid = "" }) => isFromBgp && !legs.has(connectionUuid)),
        ...(this.#members.get(routerUuid) ?? []).flatMap((leg) => this.accepted(leg)),
      ];
    });
  }

  /** What the router sends to the peer on this leg. */
  advertised(leg: Leg): Route[] {
    return once(this.#advertised, leg.connection.uuid, () => this.#sent(leg, (router) => this.paths(router)));
  }

  /** As if the routers had only their paths to these prefixes, for legs whose routes are worked out. */
  narrowedTo(isWanted: (prefix: Prefix) => boolean): LegRoutes {
    const [paths, advertised] = [new Map<string, Route[]>(), new Map<string, Route[]>()];
    const pathsOf = (router: string) =>
      once(paths, router, () => this.paths(router).filter(({ prefix }) => isWanted(prefix)));
    return {
      accepted: (leg) => this.accepted(leg),
      advertised: (leg) => once(advertised, leg.connection.uuid, () => this.#sent(leg, pathsOf)),
    };
  }

  aggregatesOn(leg: Leg): Prefix[] {
    return this.#policies(leg.aggregations).flatMap(({ rules }) => rules.flatMap(({ prefix }) => prefix ?? []));
  }

  #sent(leg: Leg, pathsOf: (router: string) => Route[]): Route[] {
    if (!works(this.#network, leg, this.#certainty)) return [];
    const sent = isWorkedOut(this.#network, leg)
      ? this.#offeredTo(leg, pathsOf(routerUuidOf(leg.connection) ?? ""))
      : this.#asInSnapshot(leg);
    const withDoubts =
      this.#certainty === "sure"
        ? sent.filter(({ text }) => !leg.doubts?.notAdvertised.has(text))
        : [...sent, ...(leg.doubts?.unexplained ?? [])];
    return this.#crossing(leg, "OUTBOUND", distinctRoutes(withDoubts));
  }

  /** A route is not sent back on the connection that it came from, nor to its own AS unless AS override is on. */
  #offeredTo(leg: Leg, paths = this.paths(routerUuidOf(leg.connection) ?? "")): Route[] {
    const isPeersOwn = ({ connectionUuid, asPath, prefix }: Route) => {
      const session = sessionOf(leg, prefix.family);
      return connectionUuid === leg.connection.uuid || (!session?.asOverride && asPath.includes(String(session?.asn)));
    };
    const offered = paths.filter((route) => !isPeersOwn(route));
    const aggregates = this.aggregatesOn(leg);
    if (aggregates.length === 0) return offered;
    const texts = new Map(aggregates.map((prefix) => [prefix, networkText(prefix)]));
    return offered.map((route) => {
      const prefix = longestMatch(aggregates, route.prefix, (aggregate) => aggregate);
      return prefix ? { ...route, prefix, text: texts.get(prefix) ?? route.text } : route;
    });
  }

  #asInSnapshot(leg: Leg): Route[] {
    const routesOf = ({ advertised }: Leg) => ifRead(advertised)?.routes.filter(({ isFromBgp }) => isFromBgp) ?? [];
    const mayBeAnything = this.#certainty === "possible" && ifRead(leg.advertised)?.takenAt === undefined;
    const isKnownEmpty = () => tableOf(this.#network, leg)?.takenAt !== undefined && !this.#offeredTo(leg).length;
    return mayBeAnything && !isKnownEmpty() ? this.#partnersOf(leg).flatMap(routesOf) : routesOf(leg);
  }

  /** The routes that get past its sessions and its filters in one direction. */
  #crossing(leg: Leg, direction: string, routes: Route[]): Route[] {
    if (routes.length === 0) return routes;
    const families = FAMILIES.filter((family) => exchangesRoutes(this.#network, leg, family, this.#certainty));
    const filters = this.#policies(leg.filters, direction);
    const passes = (prefix: Prefix) =>
      filters.length === 0 ||
      !denialBy(
        filters.filter(({ family }) => family === prefix.family),
        prefix,
      );
    return routes.filter(({ prefix }) => families.includes(prefix.family) && passes(prefix));
  }

  #policies(attached: Read<AttachedPolicy[]> | undefined, direction?: string) {
    const inForce = (ifRead(attached) ?? []).filter((each) => !direction || each.direction === direction);
    return inForce.flatMap(({ uuid }) => ifRead(this.#network.policies.get(uuid)) ?? []);
  }

  #partnersOf(leg: Leg): Leg[] {
    return this.#services.get(serviceIdOf(leg))?.filter((other) => other !== leg) ?? [];
  }
}

function once(tables: Map<string, Route[]>, uuid: string, workOut: () => Route[]): Route[] {
  let routes = tables.get(uuid);
  if (!routes) {
    routes = workOut();
    tables.set(uuid, routes);
  }
  return routes;
}

function isFull(network: NetworkState, routerUuid: string, family: Family): boolean {
  const { table, limits } = network.routers.get(routerUuid) ?? {};
  const held = ifRead(table)?.routes.filter(({ prefix }) => prefix.family === family).length ?? 0;
  return isAtRouteLimit(held, ifRead(limits)?.[family]);
}

function withLegs(network: NetworkState, change: (leg: Leg, flow: RouteFlow) => Leg): NetworkState {
  const flow = new RouteFlow(network, "sure");
  return { ...network, legs: new Map([...network.legs].map(([uuid, leg]) => [uuid, change(leg, flow)])) };
}

/**
 * Equinix does not say which routes a router drops when it has too many, so then none of them is certain. Paths that its
 * snapshot lacks count too: one that was let in since can have pushed out a route that the snapshot still shows.
 */
export function withOverflowDoubts(network: NetworkState): NetworkState {
  const offered = new RouteFlow(network, "possible");
  return withLegs(network, (leg, flow) => {
    const router = routerUuidOf(leg.connection) ?? "";
    const { table, limits } = network.routers.get(router) ?? {};
    const held = [...(ifRead(table)?.routes.filter(({ isFromBgp }) => !isFromBgp) ?? []), ...offered.paths(router)];
    const overflowing = FAMILIES.filter(
      (family) => held.filter(({ prefix }) => prefix.family === family).length > (ifRead(limits)?.[family] ?? Infinity),
    );
    if (!leg.doubts || overflowing.length === 0) return leg;
    const atRisk = flow.accepted(leg).filter(({ prefix }) => overflowing.includes(prefix.family));
    const notInstalled = new Set([...leg.doubts.notInstalled, ...atRisk.map(({ text }) => text)]);
    return { ...leg, doubts: { ...leg.doubts, notInstalled } };
  });
}

/**
 * Holds what is worked out against what Fabric's tables show, and marks each difference as a doubt. So a partner is never
 * relied on for a route that Fabric has not seen it carry.
 */
export function withDoubts(asRead: NetworkState): NetworkState {
  const textsOf = (routes: Route[] = []) => new Set(routes.map(({ text }) => text));
  const inbound = withLegs(asRead, (leg, flow) => {
    const table = tableOf(asRead, leg)?.routes;
    const router = routerUuidOf(leg.connection) ?? "";
    const full = FAMILIES.filter((family) => isFull(asRead, router, family));
    // A table may list only the best path to a prefix. On a full router, a path that is not listed was dropped.
    const installed = textsOf(
      table?.filter((route) => route.connectionUuid === leg.connection.uuid || !full.includes(route.prefix.family)),
    );
    const notInstalled = textsOf(table && flow.accepted(leg).filter(({ text }) => !installed.has(text)));
    return { ...leg, doubts: { notInstalled, notAdvertised: new Set(), unexplained: [] } };
  });
  return withLegs(inbound, (leg, flow) => {
    const seen = ifRead(leg.advertised)?.routes;
    if (!seen || !leg.doubts || !isWorkedOut(inbound, leg)) return leg;
    const [expected, seenTexts] = [flow.advertised(leg), textsOf(seen)];
    const explained = textsOf([...expected, ...(tableOf(inbound, leg)?.routes ?? [])]);
    const notAdvertised = textsOf(expected.filter(({ text }) => !seenTexts.has(text)));
    const unexplained = seen.filter(({ text, isFromBgp }) => isFromBgp && !explained.has(text));
    return { ...leg, doubts: { ...leg.doubts, notAdvertised, unexplained } };
  });
}
