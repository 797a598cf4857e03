import type { Inventory } from "../network/inventory.ts";
import { routerUuidOf, servicesOf } from "../network/links.ts";
import { waitOf } from "../network/orders.ts";
import { distinct } from "../query/resource.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { CloudEvent } from "../resources/events/model.ts";
import { readEvents } from "../resources/events/search.ts";
import {
  type BgpSession,
  countStateChanges,
  FLAP_WINDOW_MS,
  FLAPPING_CHANGES,
  statusEventPrefixesOf,
  worstStateOf,
} from "../resources/routing-protocols/model.ts";
import { groupBy } from "../util/lists.ts";
import { FAMILIES } from "../util/prefixes.ts";
import { type Finding, OUTAGE_WEIGHT, sample, tally } from "./findings.ts";
import type { Job } from "./job.ts";
import { resetBgp } from "./suggestions.ts";
import { largestFirst, readAllSessions } from "./telemetry.ts";
import { MAY_BE_UNLOGGED } from "./unlogged.ts";

interface RoutedLeg {
  connection: Connection;
  sessions: BgpSession[] | undefined;
}

function sessionFinding(leg: RoutedLeg, session: BgpSession, partners: RoutedLeg[], changes?: number): Finding[] {
  const { family, state } = session;
  const isFlapping = (changes ?? 0) >= FLAPPING_CHANGES;
  if (state === "disabled" || !(isFlapping || state === "down" || state === "unknown")) return [];
  const isUp = ({ sessions }: RoutedLeg) => sessions?.some((other) => other.family === family && other.state === "up");
  const partnerUp = partners.some(isUp) || (partners.some(({ sessions }) => !sessions) ? "unknown" : false);
  const kind = isFlapping ? "flapping" : state;
  return [
    {
      severity: state !== "unknown" && partnerUp !== true ? "critical" : "warning",
      kind: `bgp_${kind}`,
      about: leg.connection,
      part: family,
      weight: state === "unknown" && !isFlapping ? 0 : OUTAGE_WEIGHT,
      evidence: {
        family,
        state: isFlapping ? state : undefined,
        peer_ip: session.peerIp,
        asn: session.asn,
        since: session.since,
        changes_in_30m: changes ?? "unknown",
        partner_up: partners.length ? partnerUp : "no partner",
      },
      next: isFlapping
        ? "A restart will not help. Check the peer's timers, BFD, route limit and link."
        : state === "down"
          ? `Check the peer's address, ASN and key, or ping it with create_router_command. Then restart it.`
          : `Fabric has no status for it. Renew that with refresh_routes, route_type bgp_status.`,
      propose: kind === "down" ? resetBgp(leg.connection, session) : undefined,
    },
  ];
}

/**
 * BGP cannot come up before the cloud's side is set up, and the order's own finding says so. An old "peering" status
 * may only be stale, so it explains nothing.
 */
function awaitsConsole(connection: Connection, now: number): boolean {
  const wait = waitOf(connection, now);
  return wait?.inConsole === "acceptance" || (wait?.inConsole === "peering" && !wait.stuck);
}

async function recentBgpEvents(job: Job, connections: Connection[]) {
  const search = {
    projects: distinct(...connections.map(({ projectId }) => projectId)),
    subjects: connections.filter(({ projectId }) => !projectId).map(({ uuid }) => `connections/${uuid}`),
    types: FAMILIES.flatMap(statusEventPrefixesOf).map((start) => `equinix.fabric.${start}*`),
  };
  const window = { from: job.now - FLAP_WINDOW_MS, to: job.now };
  const events = await job.estate.reuse({ key: ["recent BGP events", search] }, (estate) =>
    readEvents(estate, search, window),
  );
  return groupBy(events, ({ owner }) => owner);
}

/** How often a session changed lately. Unknown if the session shows a recent change for which Fabric logged no event. */
function recentChanges({ family, since }: BgpSession, events: CloudEvent[], now: number): number | undefined {
  const changes = countStateChanges(events, family);
  return changes === 0 && now - Date.parse(since ?? "") < FLAP_WINDOW_MS ? undefined : changes;
}

export async function examineBgp(job: Job, { all, covers }: Inventory) {
  const routed = all.connections.filter((connection) => !connection.dead && routerUuidOf(connection));
  const services = [...servicesOf(largestFirst(routed)).values()].filter((legs) => legs.some(covers));
  const recent = job.attempt("BGP events, so flapping is unknown", recentBgpEvents(job, routed.filter(covers)));
  // One search shows which sessions have changed lately. Those are the likeliest faults, so they do not wait their turn.
  const readChanged = async (events: Awaited<typeof recent>) => {
    const changed = services.filter((legs) => legs.some(({ uuid }) => events?.has(`connections/${uuid}`)));
    return readAllSessions(job, changed.flat(), "changed sessions");
  };
  const [events, ...read] = await Promise.all([
    recent,
    recent.then(readChanged),
    readAllSessions(job, services.flat()),
  ]);
  const sessionsById = new Map(read.flatMap((some) => [...some]));
  const examined = services.map((legs) =>
    legs.map((connection) => ({ connection, sessions: sessionsById.get(connection.uuid) })),
  );
  const unlogged = new Set<string>();
  const findings = examined.flatMap((legs) =>
    legs.flatMap((leg) => {
      if (!covers(leg.connection) || awaitsConsole(leg.connection, job.now)) return [];
      const own = events && (events.get(`connections/${leg.connection.uuid}`) ?? []);
      const partners = legs.filter((other) => other !== leg);
      return (leg.sessions ?? []).flatMap((session) => {
        const changes = own && recentChanges(session, own, job.now);
        if (own && changes === undefined) unlogged.add(leg.connection.name ?? leg.connection.uuid);
        return sessionFinding(leg, session, partners, changes);
      });
    }),
  );
  if (unlogged.size) {
    const names = sample([...unlogged], 5).join(", ");
    job.note(`BGP changed lately with no event, so flapping is unknown, on ${names}. ${MAY_BE_UNLOGGED}.`);
  }
  const legs = examined.flat().filter(({ connection }) => covers(connection));
  const counts = {
    router_connections: tally(
      legs.map(({ connection, sessions }) =>
        sessionsById.has(connection.uuid) ? worstStateOf(sessions) : "not_read_yet",
      ),
    ),
    bgp_sessions: tally(legs.flatMap(({ sessions = [] }) => sessions.map(({ state }) => state))),
  };
  return { findings, counts, sessionsById };
}
