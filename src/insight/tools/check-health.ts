import { isInService, mayBeInService } from "../../fabric/status.ts";
import { routerUuidOf, servicesOf } from "../../network/links.ts";
import { type Order, spanText, type Wait, waitOf } from "../../network/orders.ts";
import { legOf } from "../../network/redundancy.ts";
import { distinct } from "../../query/resource.ts";
import type { Connection } from "../../resources/connections/model.ts";
import type { CloudEvent } from "../../resources/events/model.ts";
import {
  type BgpSession,
  changesIn,
  FLAP_WINDOW_MS,
  FLAPPING_CHANGES,
  standingOf,
  statusEventsOf,
} from "../../resources/routing-protocols/model.ts";
import type { ServiceToken } from "../../resources/service-tokens/model.ts";
import { byUuid, groupBy } from "../../util/lists.ts";
import { FAMILIES } from "../../util/prefixes.ts";
import { DAY_MS } from "../../util/time.ts";
import { type Finding, sample, tally } from "../findings.ts";
import { cursor, defineInsight, SCOPE } from "../insight-tool.ts";
import { type Inventory, type Scope, scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { extendToken, resetBgp, retryOrder } from "../suggestions.ts";
import { OLDEST_EVENT_MS, readEvents, readSessions } from "../telemetry.ts";
import { MAY_BE_UNLOGGED } from "../unlogged.ts";

const EXPIRY_WARNING_MS = 14 * DAY_MS;
const ORDERED = ["connections", "ports", "routers", "networks"] as const;
// An outage comes before an order that has waited for any time at all.
const OUTAGE_WEIGHT = 2 ** 30;

interface Standing {
  list: (typeof ORDERED)[number];
  item: Order & Partial<Pick<Connection, "operationalStatus" | "errors">>;
  wait?: Wait;
  label: "ok" | "down" | "stuck" | "in_progress" | "inactive" | "unknown";
}

function labelOf({ list, item, wait }: Omit<Standing, "label">): Standing["label"] {
  const { status, operationalStatus } = item;
  if (mayBeInService(item) && (operationalStatus === "DOWN" || operationalStatus === "PARTIAL")) return "down";
  if (wait) return wait.stuck ? "stuck" : "in_progress";
  if (status === undefined) return "unknown";
  if (!isInService(item)) return "inactive";
  // Routers and networks have no link status.
  return (list === "connections" || list === "ports") && operationalStatus !== "UP" ? "unknown" : "ok";
}

function standingsIn({ scoped }: Inventory, now: number): Standing[] {
  return ORDERED.flatMap((list) =>
    (scoped[list] ?? []).map((item: Standing["item"]): Standing => {
      const wait = waitOf(item, now);
      return { list, item, wait, label: labelOf({ list, item, wait }) };
    }),
  );
}

function unknownFinding({ list, item }: Standing): Finding {
  return {
    severity: "info",
    kind: "status_unknown",
    about: item,
    evidence: { resource: list, status: item.status ?? "unknown", link: item.operationalStatus },
    next: "Fabric does not say whether it is up. Check it in the Equinix portal or from your own equipment.",
  };
}

function stuckFinding({ list, item }: Standing, wait: Wait, last: CloudEvent | undefined): Finding {
  const canRetry = list === "connections" && wait.failed && wait.waitingOn === "us";
  return {
    severity: "warning",
    kind: "stuck",
    about: item,
    weight: wait.failed ? OUTAGE_WEIGHT / 2 : (wait.ageMs ?? 0) / 60_000,
    evidence: {
      resource: list,
      status: wait.status,
      equinix_status: item.status === wait.status ? undefined : item.status,
      provider_status: item.providerStatus,
      age: wait.ageMs === undefined ? "unknown" : spanText(wait.ageMs),
      waiting_on: wait.waitingOn,
      errors: item.errors?.length ? item.errors.slice(0, 3) : undefined,
      last_event: last && `${new Date(last.time).toISOString()} ${last.message ?? last.type}`,
    },
    next: wait.step,
    propose: canRetry ? retryOrder(item) : undefined,
  };
}

async function stuckOrders(job: Job, standings: Standing[], withLastEvents: boolean): Promise<Finding[]> {
  const stuck = standings.flatMap((standing) => (standing.wait?.stuck ? [{ standing, wait: standing.wait }] : []));
  const subjectOf = ({ list, item }: Standing) => `${list}/${item.uuid}`;
  const oldest = stuck.reduce((most, { wait }) => Math.max(most, wait.ageMs ?? OLDEST_EVENT_MS), 0);
  const window = { from: job.now - Math.min(oldest + DAY_MS, OLDEST_EVENT_MS), to: job.now };
  const subjects = withLastEvents ? stuck.map(({ standing }) => subjectOf(standing)) : [];
  const events = await job.attempt("last events", readEvents(job, { subjects }, window));
  const latest = new Map(events?.map((event) => [event.owner, event]));
  return stuck.map(({ standing, wait }) => stuckFinding(standing, wait, latest.get(subjectOf(standing))));
}

function downLinks(standings: Standing[], { all }: Inventory): Finding[] {
  const services = servicesOf(all.connections.filter(mayBeInService));
  const ports = byUuid(all.ports);
  const partnerUp = new Map<string, boolean | "unknown">();
  for (const legs of services.values()) {
    for (const leg of legs.length > 1 ? legs : []) {
      const states = legs.filter((other) => other !== leg).map((other) => legOf(other, ports, []).state);
      partnerUp.set(leg.uuid, states.includes("up") || (states.includes("unknown") && "unknown"));
    }
  }
  return standings
    .filter(({ label }) => label === "down")
    .map(({ list, item }) => ({
      severity: partnerUp.get(item.uuid) === true || item.operationalStatus === "PARTIAL" ? "warning" : "critical",
      kind: list === "ports" ? "port_down" : "link_down",
      about: item,
      weight: OUTAGE_WEIGHT * (list === "ports" ? 3 : 2),
      evidence: { status: item.operationalStatus, partner_up: partnerUp.get(item.uuid) },
      next:
        list === "ports"
          ? "Check the optic and the cross connect. fabric_check_resilience with if_down shows what depends on it."
          : "Check the ports or devices at both ends, then open a case with Equinix.",
    }));
}

function expiringToken(token: ServiceToken, now: number): Finding[] {
  const left = Date.parse(token.expiresAt ?? "") - now;
  // INACTIVE is a token that nobody has used yet.
  if (token.status !== "INACTIVE" || !(left < EXPIRY_WARNING_MS)) return [];
  return [
    {
      severity: "info",
      kind: "token_expiring",
      about: token,
      evidence: { expires: token.expiresAt, left: spanText(left) },
      next: "Have it redeemed, or extend it.",
      propose: extendToken(token, now),
    },
  ];
}

interface Leg {
  connection: Connection;
  sessions: BgpSession[] | undefined;
}

function sessionFinding(leg: Leg, session: BgpSession, partners: Leg[], changes?: number): Finding[] {
  const { family, state } = session;
  const isFlapping = (changes ?? 0) >= FLAPPING_CHANGES;
  if (state === "disabled" || !(isFlapping || state === "down" || state === "unknown")) return [];
  const isUp = ({ sessions }: Leg) => sessions?.some((other) => other.family === family && other.state === "up");
  const partnerUp = partners.some(isUp) || (partners.some(({ sessions }) => !sessions) ? "unknown" : false);
  const kind = isFlapping ? "flapping" : state;
  return [
    {
      severity: state !== "unknown" && partnerUp !== true ? "critical" : "warning",
      kind: `bgp_${kind}`,
      about: leg.connection,
      part: family,
      weight: OUTAGE_WEIGHT,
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

async function recentBgpEvents(job: Job, connections: Connection[]) {
  const search = {
    projects: distinct(...connections.map(({ projectId }) => projectId)),
    subjects: connections.filter(({ projectId }) => !projectId).map(({ uuid }) => `connections/${uuid}`),
    types: FAMILIES.flatMap(statusEventsOf).map((start) => `equinix.fabric.${start}*`),
  };
  const events = await readEvents(job, search, { from: job.now - FLAP_WINDOW_MS, to: job.now });
  return groupBy(events, ({ owner }) => owner);
}

/** How often a session changed lately. Unknown if it has changed, by its own account, and Fabric logged nothing. */
function changesOf({ family, since }: BgpSession, events: CloudEvent[], now: number): number | undefined {
  const changes = changesIn(events, family);
  return changes === 0 && now - Date.parse(since ?? "") < FLAP_WINDOW_MS ? undefined : changes;
}

async function examineBgp(job: Job, { all, covers }: Inventory) {
  const routed = all.connections.filter((connection) => !connection.dead && routerUuidOf(connection));
  const services = [...servicesOf(routed)].filter(([, legs]) => legs.some(covers));
  const readLeg = async (connection: Connection): Promise<Leg> => ({
    connection,
    sessions: await readSessions(job, connection),
  });
  const [events, examined] = await Promise.all([
    job.attempt("BGP events, so flapping is unknown", recentBgpEvents(job, routed.filter(covers))),
    job.sweep(services, (legs) => Promise.all(legs.map(readLeg))),
  ]);
  const unlogged = new Set<string>();
  const findings = examined.flatMap((legs) =>
    legs.flatMap((leg) => {
      if (!covers(leg.connection)) return [];
      const own = events && (events.get(`connections/${leg.connection.uuid}`) ?? []);
      const partners = legs.filter((other) => other !== leg);
      return (leg.sessions ?? []).flatMap((session) => {
        const changes = own && changesOf(session, own, job.now);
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
    router_connections: tally(legs.map(({ sessions }) => standingOf(sessions))),
    bgp_sessions: tally(legs.flatMap(({ sessions = [] }) => sessions.map(({ state }) => state))),
  };
  return { findings, counts };
}

export async function examineHealth(job: Job, inventory: Inventory, { withLastEvents = true } = {}) {
  const { scoped } = inventory;
  const standings = job.isFirstPart ? standingsIn(inventory, job.now) : [];
  const tokens = job.isFirstPart ? scoped.service_tokens : undefined;
  const expiring = tokens?.map((token) => expiringToken(token, job.now));
  const [stuck, bgp] = await Promise.all([stuckOrders(job, standings, withLastEvents), examineBgp(job, inventory)]);
  const counted = ORDERED.filter((list) => job.isFirstPart && scoped[list]).map((list) => [
    list,
    tally(standings.filter((standing) => standing.list === list).map(({ label }) => label)),
  ]);
  return {
    counts: {
      ...Object.fromEntries(counted),
      service_tokens: expiring && tally(expiring.map((found) => (found.length ? "expiring" : "other"))),
      ...bgp.counts,
    },
    findings: [
      ...downLinks(standings, inventory),
      ...bgp.findings,
      ...stuck,
      ...(expiring ?? []).flat(),
      ...standings.filter(({ label }) => label === "unknown").map(unknownFinding),
    ],
  };
}

async function checkHealth(job: Job, scope: Scope) {
  const lists = ["ports", "routers", "networks", "service_tokens"] as const;
  const inventory = await takeInventory(job, scope, { lists, withNeighbours: true });
  const { counts, findings } = await examineHealth(job, inventory);
  return job.report({ scope: scopeShown(inventory), counts }, findings);
}

export default defineInsight({
  name: "fabric_check_health",
  title: "Check health",
  description: "BGP down or flapping, links down, stuck orders and whose move it is, expiring tokens.",
  input: { ...SCOPE, cursor },
  run: checkHealth,
});
