import { routerUuidOf } from "../../network/links.ts";
import { spanText } from "../../network/orders.ts";
import {
  type Aggregate,
  type AttachedFilter,
  aggregateFor,
  type Denial,
  denialBy,
  holds,
  matchIn,
  type Route,
} from "../../network/routes.ts";
import { badArgument } from "../../query/columns.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { packageOf, ROUTERS } from "../../resources/routers/search.ts";
import { type SessionState, standingOf } from "../../resources/routing-protocols/model.ts";
import { quoted } from "../../util/escape.ts";
import { numberAt } from "../../util/json.ts";
import { hostOf, networkText, type Prefix, parsePrefix, samePrefix } from "../../util/prefixes.ts";
import { type Finding, type Named, named, sample } from "../findings.ts";
import { cursor, defineInsight, text } from "../insight-tool.ts";
import { connectionsOn, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { RoutingReads, type TableName } from "../routing-reads.ts";
import { permitPrefix } from "../suggestions.ts";
import { readSessions } from "../telemetry.ts";

const MOST_PEERS = 30;

/** What could not be read is absent. */
interface Peer {
  connection: Connection;
  bgp: SessionState | "no_bgp" | "unreadable";
  received?: Route[];
  /** Whether the question is about what it is sent. */
  isAsked: boolean;
  advertised?: Route[];
  filters?: Record<"inbound" | "outbound", AttachedFilter[]>;
  aggregates?: Aggregate[];
}

async function readPeer(
  job: Job,
  reads: RoutingReads,
  connection: Connection,
  target: Prefix,
  isAsked: boolean,
): Promise<Peer> {
  const receiving = reads.table("received", connection);
  const [sessions, received, advertised, filters, aggregates] = await Promise.all([
    readSessions(job, connection),
    receiving,
    isAsked ? reads.table("advertised", connection) : undefined,
    // Of the other peers' filters, only those of a peer that announces the prefix matter.
    isAsked
      ? reads.filters(connection)
      : receiving.then((table = []) => matchIn(table, target).route && reads.filters(connection)),
    isAsked ? reads.aggregates(connection) : undefined,
  ]);
  const bgp = standingOf(sessions?.filter(({ family }) => family === target.family));
  return { connection, bgp, received, isAsked, advertised, filters, aggregates };
}

function filteredFinding(way: "inbound" | "outbound", { connection }: Peer, prefix: string, denial: Denial): Finding {
  const { filter, rule, nearestRule } = denial;
  const ruleShown = (one: typeof rule) =>
    one && { uuid: one.uuid, prefix: one.text, match: one.exact ? "exact" : "orlonger" };
  return {
    severity: "warning",
    kind: `filtered_${way}`,
    about: connection,
    evidence: {
      prefix,
      filter: named(filter),
      denied_by: ruleShown(rule) ?? "no rule matches",
      nearest_rule: ruleShown(nearestRule),
    },
    next: `${rule ? "Change that rule" : "Add a rule"} if it should pass. That affects every connection with this filter.`,
    propose: rule ? undefined : permitPrefix(filter, prefix),
  };
}

interface Situation {
  job: Job;
  target: Prefix;
  router: Named;
  peers: Peer[];
  table?: Route[];
  cap?: number;
}

const STALE = "The tables disagree, so one may be stale. Renew them with refresh_routes.";

function sessionFindings({ target, peers }: Situation, isReceived: boolean): Finding[] {
  // A silent peer matters if it is the one asked about, or if nobody else announces the prefix.
  return peers
    .filter(({ bgp, isAsked }) => ["down", "disabled", "provisioning"].includes(bgp) && (isAsked || !isReceived))
    .map(({ connection, bgp }) => ({
      severity: bgp === "down" ? "critical" : "info",
      kind: "session_not_up",
      about: connection,
      evidence: { family: target.family, bgp },
      next: "No route passes until it is up, whatever the tables say. See fabric_check_health.",
    }));
}

function inboundFindings({ target, router, peers, table, cap }: Situation): Finding[] {
  return peers.flatMap((peer): Finding[] => {
    const { route } = matchIn(peer.received ?? [], target);
    const denial = route && denialBy(peer.filters?.inbound ?? [], route.prefix);
    if (denial) return [filteredFinding("inbound", peer, route.text, denial)];
    if (!route || !table || holds(table, route.prefix)) return [];
    const evidence = { prefix: route.text, received_from: named(peer.connection) };
    const common = { severity: "warning", about: router, part: peer.connection.uuid, evidence } as const;
    return cap !== undefined && table.length >= cap
      ? [
          {
            ...common,
            kind: "over_route_cap",
            next: "The table is full. Announce fewer routes, or upgrade the router's package.",
          },
        ]
      : [
          {
            ...common,
            kind: "not_installed",
            next: peer.filters ? STALE : "Its inbound filters could not be read.",
          },
        ];
  });
}

/** What to say when no table has the prefix itself. */
function absenceFindings({ job, target, router, peers, table }: Situation): Finding[] {
  const tables = [table, ...peers.map(({ received }) => received)];
  if (!job.isWhole || tables.some((one) => !one || holds(one, target))) return [];
  const { route, moreSpecifics: inside } = matchIn(
    tables.flatMap((one = []) => one),
    target,
  );
  // An address is meant to be covered by something shorter.
  if (route && samePrefix(target, hostOf(target))) return [];
  if (route) {
    const next = "No peer announces this prefix itself. The answer is about the shorter route that covers it.";
    return [
      { severity: "info", kind: "only_less_specific", about: router, evidence: { covered_by: route.text }, next },
    ];
  }
  const next = inside
    ? "Only longer prefixes inside it are known. Ask about one of those."
    : `No peer announces it. Check the origin's export policy and inbound filter, then renew the tables with refresh_routes.`;
  return [
    {
      severity: inside ? "info" : "warning",
      kind: inside ? "only_more_specifics" : "not_received",
      about: router,
      next,
    },
  ];
}

function outboundFindings({ target, table = [], peers }: Situation, peer: Peer): Finding[] {
  const { connection: about, advertised, filters, aggregates, bgp } = peer;
  const { route } = matchIn(table, target);
  if (!route || !advertised || holds(advertised, route.prefix) || !["up", "unknown", "unreadable"].includes(bgp))
    return [];
  const origins = route.connectionUuid
    ? [route.connectionUuid]
    : peers.filter(({ received = [] }) => holds(received, route.prefix)).map(({ connection }) => connection.uuid);
  if (origins.includes(about.uuid)) {
    return [
      {
        severity: "info",
        kind: "not_sent_back",
        about,
        evidence: { prefix: route.text, why: "It was learned from this peer." },
      },
    ];
  }
  const aggregate = aggregateFor(aggregates ?? [], route.prefix);
  if (aggregate && holds(advertised, aggregate.prefix)) {
    const evidence = { prefix: route.text, sent_as: aggregate.text, aggregation: aggregate.aggregationUuid };
    return [{ severity: "info", kind: "aggregated", about, evidence, next: "Look for the aggregate on the peer." }];
  }
  const sent = aggregate ?? route;
  const denial = denialBy(filters?.outbound ?? [], sent.prefix);
  if (denial) return [filteredFinding("outbound", peer, sent.text, denial)];
  const next =
    filters && aggregates ? `No filter or aggregate explains it. ${STALE}` : "Its policies could not be read.";
  return [{ severity: "warning", kind: "not_advertised", about, evidence: { prefix: route.text }, next }];
}

/** Yes if any table has it, and no only if every one of them was read. */
function verdictOf(tables: (Route[] | undefined)[], target: Prefix, areAll = true): boolean | "unknown" {
  if (tables.some((table) => table && matchIn(table, target).route)) return true;
  return areAll && !tables.includes(undefined) ? false : "unknown";
}

async function routerAround(job: Job, resource: string) {
  const { all, scope } = await takeInventory(job, { resource }, { lists: ["routers"] });
  const asked = all.connections.find(({ uuid }) => uuid === scope.resource?.uuid);
  const uuid = asked ? routerUuidOf(asked) : scope.resource?.kind === "router" ? scope.resource.uuid : undefined;
  if (!uuid || scope.resource?.dead)
    throw badArgument(`${quoted(resource)} is not a Cloud Router or a live connection on one.`);
  const router = all.routers?.find((one) => one.uuid === uuid) ?? (await job.estate.get(ROUTERS, uuid));
  const connections = asked ? await connectionsOn(job, { kind: "router", uuid }) : all.connections;
  const others = connections.filter((one) => !one.dead && routerUuidOf(one) === uuid && one.uuid !== asked?.uuid);
  return { router, asked, others };
}

async function explainRoute(job: Job, { prefix, resource }: { prefix: string; resource: string }) {
  const target = parsePrefix(prefix);
  if (!target)
    throw badArgument(`${quoted(prefix)} is not an address or a prefix such as 10.20.0.0/16 or 2001:db8::/48.`);
  const { router, asked, others } = await routerAround(job, resource);
  const reads = new RoutingReads(job, target.family);
  const active = reads.table("active", router);
  // A peer is judged against the router's table, so it is not finished before that has come.
  const examine = async (other: Connection) =>
    (await Promise.all([readPeer(job, reads, other, target, !asked), active]))[0];
  const [table, routerPackage, refreshes, askedPeer, otherPeers] = await Promise.all([
    active,
    router.packageCode ? job.attempt("router package", packageOf(job.estate, router.packageCode)) : undefined,
    reads.refreshes(router),
    asked && readPeer(job, reads, asked, target, true),
    job.sweep(
      others.map((other) => [other.uuid, other] as const),
      examine,
    ),
  ]);
  const peers = askedPeer ? [askedPeer, ...otherPeers] : otherPeers;
  const cap = numberAt(routerPackage, `totalIPv${target.family}RoutesMax`);
  const situation: Situation = { job, target, router, peers, table, cap };

  const lookUp = (name: TableName, owner: Named, routes: Route[] | undefined) => {
    if (!routes) return "unreadable";
    const times = [...refreshes(name, owner), ...routes.map(({ updatedAt }) => updatedAt)];
    const newest = times.reduce((latest, time) => Math.max(latest, Date.parse(time ?? "") || 0), 0);
    const { route, moreSpecifics } = matchIn(routes, target);
    return {
      match: route?.text ?? null,
      next_hop: route?.nextHop,
      as_path: route?.asPath.join(" ") || undefined,
      more_specifics: moreSpecifics || undefined,
      table_age: newest ? spanText(job.now - newest) : "unknown",
    };
  };
  const recipients = peers.filter(({ isAsked }) => isAsked);
  const announces = ({ received = [] }: Peer) => matchIn(received, target).route !== undefined;
  const listed = [...new Set([...peers.filter(announces), ...recipients])].map(({ connection, ...peer }) => ({
    ...named(connection),
    bgp: peer.bgp,
    received: lookUp("received", connection, peer.received),
    advertised: peer.isAsked ? lookUp("advertised", connection, peer.advertised) : undefined,
  }));
  const received = verdictOf(
    peers.map((peer) => peer.received),
    target,
    job.isWhole,
  );
  job.note(`The tables are snapshots, which refresh_routes renews. The peer's own table is not visible.`);
  const head = {
    prefix: networkText(target),
    received,
    installed: verdictOf([table], target),
    advertised: verdictOf(
      recipients.map((peer) => peer.advertised),
      target,
      asked !== undefined || job.isWhole,
    ),
    router: {
      ...named(router),
      package: router.packageCode,
      routes: table?.length,
      route_cap: cap,
      installed: lookUp("active", router, table),
    },
    connections_checked: job.isFirstPart ? peers.length : otherPeers.length,
    connections: sample(listed, MOST_PEERS),
  };
  const unpeered: Finding[] =
    asked && recipients[0]?.bgp === "no_bgp"
      ? [
          {
            severity: "warning",
            kind: "no_bgp",
            about: asked,
            next: `It has no IPv${target.family} BGP session, so it is sent no routes.`,
          },
        ]
      : [];
  return job.report(head, [
    ...unpeered,
    ...sessionFindings(situation, received === true),
    ...absenceFindings(situation),
    ...inboundFindings(situation),
    ...recipients.flatMap((peer) => outboundFindings(situation, peer)),
  ]);
}

export default defineInsight({
  name: "fabric_explain_route",
  title: "Explain a route",
  description: "Whether a prefix is received, installed and advertised, and which rule stops it.",
  input: { prefix: text, resource: text.describe("The connection that should get it, or its router"), cursor },
  run: explainRoute,
});
