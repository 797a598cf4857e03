// What a step does to routes, in both directions.
import type { Route } from "../resources/routes/model.ts";
import { quoted } from "../util/escape.ts";
import { contains, FAMILIES, type Family } from "../util/prefixes.ts";
import {
  counted,
  type Moment,
  namesOf,
  onService,
  peerOf,
  prefixesOf,
  routerNameOf,
  type ServiceChange,
} from "./comparison.ts";
import { type Impact, impactOf } from "./impact.ts";
import { type Certainty, sessionOf } from "./leg-status.ts";
import { routerUuidOf } from "./links.ts";
import { distinctRoutes, isUnseen, type LegRoutes, uncovered } from "./route-flow.ts";
import { ifRead, type Leg } from "./state.ts";

/** What the routers take from a service's peer, and what they send to it. */
const WAYS = ["advertised", "accepted"] as const;
type Way = (typeof WAYS)[number];

const routesOn = (legs: Leg[], routes: LegRoutes, way: Way) => distinctRoutes(legs.flatMap((leg) => routes[way](leg)));

function lossInWords({ before, after, atStake }: ServiceChange, way: Way, lost: Route[], isCertain: boolean): string {
  const total = routesOn(before.legs, before.flow[isCertain ? "sure" : "possible"], way).length;
  const whole = total === 1 ? "the only route" : `all ${counted(total, "route")}`;
  const share = lost.length >= total ? whole : `${lost.length} of ${counted(total, "route")}`;
  const texts = new Set(lost.map(({ text }) => text));
  const carriers = before.legs.filter((leg) => atStake.before.possible[way](leg).some(({ text }) => texts.has(text)));
  const peer = peerOf(after.legs[0]);
  const loss =
    way === "advertised"
      ? `${peer} ${isCertain ? "loses" : "may lose"} ${share} to ${prefixesOf(lost)}, sent over ${namesOf(carriers)}.`
      : `Your routers ${isCertain ? "lose" : "may lose"} ${share} to ${prefixesOf(lost)}, learned from ${peer} over ${namesOf(carriers)}.`;
  const others = after.legs.filter(
    ({ connection }) => !connection.dead && !carriers.some((leg) => leg.connection.uuid === connection.uuid),
  );
  const them = lost.length === 1 ? "it" : "them";
  if (others.length)
    return `${loss} ${namesOf(others)} ${isCertain ? "does not" : "has not been seen to"} carry ${them}.`;
  return isCertain ? loss : `${loss} Fabric's tables and statuses do not settle it.`;
}

/** The routes that some leg may have carried, and no longer does. */
function droppedByLegs({ before, after, atStake }: ServiceChange, way: Way): Route[] {
  return before.legs.flatMap((leg) => {
    const next = after.network.legs.get(leg.connection.uuid) ?? leg;
    return uncovered(atStake.before.possible[way](leg), atStake.after.possible[way](next));
  });
}

export function prefixesLost(change: ServiceChange, ways: readonly Way[] = WAYS): Impact[] {
  const { before, after, atStake } = change;
  if (before.legs.every(({ planned }) => planned)) return [];
  return ways.flatMap((way) => {
    const routesOf = (side: "before" | "after", certainty: Certainty) =>
      routesOn(change[side].legs, atStake[side][certainty], way);
    const [had, hoped] = [routesOf("before", "sure"), routesOf("after", "possible")];
    const certain = uncovered(had, hoped);
    // A route that only a snapshot shows may be an aggregate that has since gone, so it is no cover for longer ones.
    const unexplained = after.legs.flatMap(({ doubts }) => doubts?.unexplained ?? []);
    const perhaps = uncovered(
      routesOf("before", "possible"),
      hoped.filter((route) => !unexplained.includes(route)),
    );
    const perhapsLost = perhaps.filter(({ text }) => !hoped.some((route) => route.text === text));
    // What a leg may have carried is no safer on another leg that only may carry it.
    const unproven = uncovered([...had, ...droppedByLegs(change, way)], routesOf("after", "sure"));
    const doubtful = distinctRoutes([...unproven, ...perhapsLost]).filter(
      ({ text }) => !certain.some((route) => route.text === text),
    );
    const impact = (routes: Route[], risk: "outage" | "unknown") =>
      routes.length
        ? [
            {
              ...onService(change, "prefixes_lost", risk, lossInWords(change, way, routes, risk === "outage")),
              prefixes: routes.length,
            },
          ]
        : [];
    return [...impact(certain, "outage"), ...impact(doubtful, "unknown")];
  });
}

/** Routes that one leg stops carrying, and that are left on a single other leg. */
export function lastPaths(change: ServiceChange, ways: readonly Way[] = WAYS): Impact[] {
  const { after, atStake } = change;
  return ways.flatMap((way) => {
    const dropped = droppedByLegs(change, way);
    if (dropped.length === 0) return [];
    const lacking = after.legs.map(
      (leg) => new Set(uncovered(dropped, atStake.after.possible[way](leg)).map(({ text }) => text)),
    );
    const carriersOf = ({ text }: Route) => after.legs.filter((_, index) => !lacking[index]?.has(text));
    const exposed = distinctRoutes(dropped).filter((route) => carriersOf(route).length === 1);
    if (exposed.length === 0) return [];
    const left = [...new Set(exposed.flatMap(carriersOf))];
    const where = `${way === "advertised" ? "sent to" : "learned from"} ${peerOf(after.legs[0])}`;
    const text = `Only ${namesOf(left)} still carries ${prefixesOf(exposed)}, ${where}.`;
    return { ...onService(change, "redundancy_lost", "caution", text), prefixes: exposed.length };
  });
}

// With less room than this, a peer that nobody has heard yet may well fill the table.
const FEW_ROUTES = 20;

/** How many of a router's routes have no other path, so that dropping any one of them is a loss. */
function indispensable({ flow, services }: Moment, router: string, family: Family): number {
  const isOnlyHere = (legs: Leg[]) =>
    legs.every(({ connection }) => connection.dead || routerUuidOf(connection) === router);
  return [...services.values()].filter(isOnlyHere).flatMap((legs) => {
    const routes = distinctRoutes(legs.flatMap((leg) => flow.sure.accepted(leg))).filter(
      ({ prefix }) => prefix.family === family,
    );
    return routes.filter((route) => !routes.some((other) => other !== route && contains(other.prefix, route.prefix)));
  }).length;
}

/** Every path counts towards a router's limit, and so does each connection's own subnet. */
export function routeCap(before: Moment, after: Moment, router: string): Impact[] {
  const limitAt = ({ network }: Moment, family: Family) => ifRead(network.routers.get(router)?.limits)?.[family];
  const name = routerNameOf(after.network, router);
  return FAMILIES.flatMap((family) => {
    const limit = limitAt(after, family);
    if (limit === undefined) return [];
    const inFamily = (routes: Route[] = []) => routes.filter(({ prefix }) => prefix.family === family);
    const table = inFamily(ifRead(after.network.routers.get(router)?.table)?.routes);
    const subnets = table.filter(({ isFromBgp }) => !isFromBgp).length;
    const pathsAt = ({ flow }: Moment) =>
      inFamily(flow.possible.paths(router)).map(({ text, connectionUuid }) => `${text} ${connectionUuid}`);
    const [had, paths] = [new Set(pathsAt(before)), pathsAt(after)];
    const needed = subnets + paths.length;
    const isLowered = limit < (limitAt(before, family) ?? Infinity);
    const holds = `Router ${quoted(name)} would have ${counted(needed, `IPv${family} route`)}, and its package allows ${limit}.`;
    const capOf = (risk: Impact["risk"], text: string): Impact => ({
      ...impactOf("route_cap", risk, name, text),
      table: { router, family, routes: needed, limit },
    });
    if (needed > limit && (isLowered || paths.some((path) => !had.has(path)))) {
      const isCertain =
        isLowered && !after.network.unreadGroups.size && subnets + indispensable(before, router, family) > limit;
      const outcome = isCertain ? "Some prefixes lose their only path" : "Some are dropped, perhaps live ones";
      const text = `${holds} ${outcome}, and Equinix does not say which.`;
      return capOf(isCertain ? "outage" : "unknown", text);
    }
    const starting = [...after.network.legs.values()].filter((leg) => {
      const was = before.network.legs.get(leg.connection.uuid);
      const starts =
        sessionOf(leg, family)?.state === "unknown" && (!was || sessionOf(was, family)?.state !== "unknown");
      return starts && routerUuidOf(leg.connection) === router && isUnseen(after.network, leg, family);
    });
    if (starting.length === 0 || limit - needed >= FEW_ROUTES) return [];
    const text = `${holds} What ${namesOf(starting)} will bring is not known, and routes beyond the limit are dropped.`;
    return capOf("unknown", text);
  });
}

const MOST_PREVIEWED = 20;

export const noPrefixChanges = (leg: Leg) => `No prefix that Fabric shows on connection ${namesOf([leg])} changes.`;

/** What a change of filters or aggregations does on one leg, whatever its partners carry. */
export function routePreview(before: Moment, after: Moment, leg: Leg): string[] {
  const was = before.network.legs.get(leg.connection.uuid) ?? leg;
  const changes = WAYS.flatMap((way) => {
    const [had, has] = [before.flow.possible[way](was), after.flow.possible[way](leg)];
    const without = (routes: Route[], others: Route[]) => {
      const texts = new Set(others.map(({ text }) => text));
      return routes.filter(({ text }) => !texts.has(text));
    };
    const [gone, come] = [without(had, has), without(has, had)];
    if (gone.length + come.length === 0) return [];
    // A policy acts on one address family.
    const family = (gone[0] ?? come[0])?.prefix.family;
    const kept = had.filter(({ prefix }) => prefix.family === family).length - gone.length;
    const dropped = uncovered(gone, has);
    const some = (routes: Route[], what: string) =>
      routes.length ? `${routes.length} ${what} (${prefixesOf(routes, MOST_PREVIEWED)})` : [];
    const outcome = [
      `${kept} kept`,
      dropped.length ? some(dropped, "dropped") : "0 dropped",
      some(without(gone, dropped), "replaced by a shorter prefix"),
      some(come, "newly let through"),
    ];
    return `Of the IPv${family} prefixes ${way} on connection ${namesOf([leg])}: ${outcome.flat().join(", ")}.`;
  });
  return changes.length ? changes : [noPrefixChanges(leg)];
}
