// What an assessment could not rest on: reads that failed, and route snapshots that are missing or too old.
import { quoted } from "../util/escape.ts";
import { FAMILIES } from "../util/prefixes.ts";
import { DAY_MS } from "../util/time.ts";
import { namesOf, routerNameOf } from "./comparison.ts";
import { exchangesRoutes, sessionOf } from "./leg-status.ts";
import { endsOf, routerUuidOf } from "./links.ts";
import { spanText } from "./orders.ts";
import { isUnseen, isWorkedOut } from "./route-flow.ts";
import { attachedTo, ifRead, isUnread, type Leg, type NetworkState, routerOf } from "./state.ts";

const OLDEST_SNAPSHOT_MS = DAY_MS;

function unreadAmong(values: unknown[], owner: () => string): string[] {
  if (!values.some(isUnread)) return [];
  const unread = new Set(values.filter(isUnread).map((value) => value.unread));
  return [`Could not read the ${[...unread].join(", ")} of ${owner()}.`];
}

export const unreadOfRouter = (network: NetworkState, uuid: string) =>
  unreadAmong(Object.values(network.routers.get(uuid) ?? {}), () => `router ${quoted(routerNameOf(network, uuid))}`);

export function unreadOfLeg(network: NetworkState, leg: Leg): string[] {
  const { connection } = leg;
  const parts = [
    ...Object.values(leg),
    ...attachedTo(leg).map(({ uuid }) => network.policies.get(uuid)),
    ...endsOf(connection).map(({ portUuid = "" }) => network.ports.get(portUuid)),
    network.unreadGroups.has(connection.redundancyGroup ?? "") && { unread: "redundant partners" },
  ];
  const router = routerUuidOf(connection);
  return [
    ...unreadAmong(parts, () => `connection ${namesOf([leg])}`),
    ...(router ? unreadOfRouter(network, router) : []),
  ];
}

const familiesUp = (network: NetworkState, leg: Leg) =>
  FAMILIES.filter((family) => sessionOf(leg, family) && exchangesRoutes(network, leg, family, "sure"));

/** The snapshots that the routes of a leg are judged from. None if it exchanges no routes. */
export function snapshotsBehind(network: NetworkState, leg: Leg) {
  if (!FAMILIES.some((family) => exchangesRoutes(network, leg, family, "sure")) || !leg.advertised) return [];
  const table = ifRead(routerOf(network, leg)?.table);
  const own = isWorkedOut(network, leg) ? undefined : ifRead(leg.advertised);
  // An empty table that was never refreshed has no date. Beside its router's table, that is no gap.
  return [table, own?.takenAt === undefined && table ? undefined : own].filter((snapshot) => snapshot !== undefined);
}

const tablesOf = (network: NetworkState, router: string) =>
  `route tables of router ${quoted(routerNameOf(network, router))}`;

/** Why a router's snapshot of this date cannot be relied on, if it cannot. */
export function ageGap(network: NetworkState, router: string, takenAt = 0): string | undefined {
  if (takenAt === 0) return `Fabric has no snapshot of the ${tablesOf(network, router)}. Take one with refresh_routes.`;
  const age = network.now - takenAt;
  return age > OLDEST_SNAPSHOT_MS
    ? `The ${tablesOf(network, router)} are ${spanText(age)} old. Renew them with refresh_routes.`
    : undefined;
}

/** Why the snapshots cannot be relied on for this leg's routes, if they cannot. */
export function snapshotGap(network: NetworkState, leg: Leg): string | undefined {
  if (ifRead(leg.sessions)?.some(({ started, state }) => started && state !== "disabled"))
    return `No snapshot can show the routes of ${namesOf([leg])}, whose BGP an earlier step starts.`;
  const times = snapshotsBehind(network, leg).map(({ takenAt }) => takenAt ?? 0);
  if (times.length === 0) return undefined;
  const router = routerUuidOf(leg.connection) ?? "";
  const hasTable = ifRead(routerOf(network, leg)?.table) !== undefined;
  const isTooEarly = hasTable && familiesUp(network, leg).some((family) => isUnseen(network, leg, family));
  const tooEarly = () =>
    `The ${tablesOf(network, router)} are older than the BGP session of ${namesOf([leg])}. Renew them with refresh_routes.`;
  return ageGap(network, router, Math.min(...times)) ?? (isTooEarly ? tooEarly() : undefined);
}

/** Whether a session of this leg has come up since its snapshots were taken, so that they may not show what it has now. */
export function hasRestarted(network: NetworkState, leg: Leg): boolean {
  const takenAt = Math.min(...snapshotsBehind(network, leg).map((snapshot) => snapshot.takenAt ?? 0));
  return familiesUp(network, leg).some((family) => Date.parse(sessionOf(leg, family)?.since ?? "") > takenAt);
}
