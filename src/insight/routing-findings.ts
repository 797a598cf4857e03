import { readinessOf } from "../fabric/status.ts";
import { aggregateFor, type Denial, denialBy, hasPrefix, matchIn } from "../network/routes.ts";
import type { Connection } from "../resources/connections/model.ts";
import { isPlain } from "../resources/route-policies/model.ts";
import { isAtRouteLimit } from "../resources/routers/route-limit.ts";
import { hostOf, samePrefix } from "../util/prefixes.ts";
import { type Finding, named } from "./findings.ts";
import { announces, type RouterRouting, type RoutingPeer } from "./routing-reads.ts";
import { allowPrefix, permitPrefix } from "./suggestions.ts";

function filteredFinding(way: "inbound" | "outbound", about: Connection, prefix: string, denial: Denial): Finding {
  const { filter, rule, nearestRule } = denial;
  // The recipe may have to attach a new filter, which a connection that is changing would refuse.
  const canAllow = isPlain(filter) && readinessOf(about) === "settled";
  const addRule = rule ? undefined : permitPrefix(filter, prefix);
  const ruleShown = (one: typeof rule) =>
    one && { uuid: one.uuid, prefix: one.text, match: one.exact ? "exact" : "orlonger" };
  return {
    severity: "warning",
    kind: `filtered_${way}`,
    about,
    evidence: {
      prefix,
      filter: named(filter),
      denied_by: ruleShown(rule) ?? "no rule matches",
      nearest_rule: ruleShown(nearestRule),
    },
    next: canAllow
      ? "Allow it if it should pass. That is done on every leg of this service, and on no other link."
      : `${rule ? "Change that rule" : "Add a rule"} if it should pass. That affects every connection with this filter.`,
    propose: canAllow ? allowPrefix(about, way === "inbound" ? "INBOUND" : "OUTBOUND", prefix) : addRule,
  };
}

const STALE = "The tables disagree, so one may be stale. Renew them with refresh_routes.";

function sessionFindings({ target, peers }: RouterRouting): Finding[] {
  const isReceived = peers.some((peer) => announces(peer, target));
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

function inboundFindings({ target, router, peers, table, routeLimit }: RouterRouting): Finding[] {
  return peers.flatMap((peer): Finding[] => {
    const { route } = matchIn(peer.received ?? [], target);
    const denial = route && denialBy(peer.filters?.inbound ?? [], route.prefix);
    if (denial) return [filteredFinding("inbound", peer.connection, route.text, denial)];
    if (!route || !table || hasPrefix(table, route.prefix)) return [];
    const evidence = { prefix: route.text, received_from: named(peer.connection) };
    const isFull = isAtRouteLimit(table.length, routeLimit);
    const [kind, next] = isFull
      ? ["over_route_cap", "The table is full. Announce fewer routes, or upgrade the router's package."]
      : ["not_installed", peer.filters ? STALE : "Its inbound filters could not be read."];
    return [{ severity: "warning", kind, about: router, part: peer.connection.uuid, evidence, next }];
  });
}

/** What to say when no table has the prefix itself. */
function absenceFindings({ target, router, peers, table }: RouterRouting): Finding[] {
  const tables = [table, ...peers.map(({ received }) => received)];
  if (tables.some((one) => !one || hasPrefix(one, target))) return [];
  const everyRoute = tables.flatMap((one = []) => one);
  const { route, moreSpecifics: inside } = matchIn(everyRoute, target);
  // A single address is normally reached by a shorter route, so that needs no remark.
  if (route && samePrefix(target, hostOf(target))) return [];
  if (route) {
    const next = "No peer announces this prefix itself. The answer is about the shorter route that covers it.";
    const evidence = { covered_by: route.text };
    return [{ severity: "info", kind: "only_less_specific", about: router, evidence, next }];
  }
  if (inside) {
    const next = "Only longer prefixes inside it are known. Ask about one of those.";
    return [{ severity: "info", kind: "only_more_specifics", about: router, next }];
  }
  const next = `No peer announces it. Check the origin's export policy and inbound filter, then renew the tables with refresh_routes.`;
  return [{ severity: "warning", kind: "not_received", about: router, next }];
}

function outboundFindings({ target, table = [], peers }: RouterRouting, peer: RoutingPeer): Finding[] {
  const { connection: about, advertised, filters, aggregates, bgp } = peer;
  const { route } = matchIn(table, target);
  if (!route || !advertised || hasPrefix(advertised, route.prefix) || !["up", "unknown", "unreadable"].includes(bgp))
    return [];
  const origins = route.connectionUuid
    ? [route.connectionUuid]
    : peers.filter(({ received = [] }) => hasPrefix(received, route.prefix)).map(({ connection }) => connection.uuid);
  if (origins.includes(about.uuid)) {
    const evidence = { prefix: route.text, why: "It was learned from this peer." };
    return [{ severity: "info", kind: "not_sent_back", about, evidence }];
  }
  const aggregate = aggregateFor(aggregates ?? [], route.prefix);
  if (aggregate && hasPrefix(advertised, aggregate.prefix)) {
    const evidence = { prefix: route.text, sent_as: aggregate.text, aggregation: aggregate.aggregationUuid };
    return [{ severity: "info", kind: "aggregated", about, evidence, next: "Look for the aggregate on the peer." }];
  }
  const sent = aggregate ?? route;
  const denial = denialBy(filters?.outbound ?? [], sent.prefix);
  if (denial) return [filteredFinding("outbound", about, sent.text, denial)];
  const next =
    filters && aggregates ? `No filter or aggregate explains it. ${STALE}` : "Its policies could not be read.";
  return [{ severity: "warning", kind: "not_advertised", about, evidence: { prefix: route.text }, next }];
}

function noBgpFindings({ target, peers }: RouterRouting): Finding[] {
  const next = `It has no IPv${target.family} BGP session, so it is sent no routes.`;
  return peers
    .filter(({ isNamed, bgp }) => isNamed && bgp === "no_bgp")
    .map(({ connection }) => ({ severity: "warning", kind: "no_bgp", about: connection, next }));
}

/** What stops the prefix on its way in and out. It is called absent only if every peer has been read. */
export function routingFindings(routing: RouterRouting, hasEveryPeer: boolean): Finding[] {
  return [
    ...noBgpFindings(routing),
    ...sessionFindings(routing),
    ...(hasEveryPeer ? absenceFindings(routing) : []),
    ...inboundFindings(routing),
    ...routing.peers.filter(({ isAsked }) => isAsked).flatMap((peer) => outboundFindings(routing, peer)),
  ];
}
