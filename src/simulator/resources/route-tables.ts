import { at, numberAt, pick, type Row, textAt } from "../json.ts";
import { HOUR, iso } from "../state/clock.ts";
import type { CollectionName } from "../state/kinds.ts";
import type { Organisation } from "../state/organisation.ts";
import { seedOf } from "../state/random.ts";
import {
  contains,
  FAMILIES,
  type Family,
  familyOf,
  longestMatch,
  networkOf,
  samePrefix,
  sortKeyOf,
} from "./addresses.ts";
import { isLinkUp, routerOf } from "./connections.ts";
import { EQUINIX_ASN } from "./metros.ts";
import { familyOfPolicy, type PolicyRules, routeAggregations, routeFilters, rulesOf } from "./route-policies.ts";
import { packageOf } from "./routers.ts";
import { isUp, protocolOf, sessionOf, subnetOf } from "./routing-protocols.ts";

/** How old a table is when nobody has refreshed it. */
export const SNAPSHOT_AGE = 2 * HOUR;

export const prefixOf = (route: Row): string => textAt(route, "/prefix");

/** The legs of a redundancy group lead to one peer, so a leg with no list of its own hears what its partner hears. */
function announcedTo(org: Organisation, connection: Row): string[] {
  const group = textAt(connection, "/redundancy/group");
  const legs = [connection, ...(org.groups.get(group) ?? [])];
  return legs.map((leg) => org.announcements.get(leg)).find(Boolean) ?? usualPrefixes(group);
}

export const isEstablished = (org: Organisation, connection: Row, family: Family): boolean =>
  isUp(sessionOf(org, connection, family)) && isLinkUp(org, connection);

function usualPrefixes(group: string): string[] {
  const seed = seedOf(group) >>> 0;
  const [second, third] = [100 + (seed % 100), ((seed >>> 8) % 64) * 4];
  return [...[0, 1, 2, 3].map((step) => `10.${second}.${third + step}.0/24`), `2001:db8:${second}:${third}::/64`];
}

const route = (prefix: string, protocolType: string, connection: Row, fields: Row): Row => ({
  type: `IPv${familyOf(prefix)}_${protocolType}_ROUTE`,
  protocolType,
  state: "ACTIVE",
  prefix,
  ...fields,
  connection: pick(connection, "href", "uuid", "name"),
});

/** The rules of each policy that is in force on the connection for this prefix's family. */
function policiesOn(
  org: Organisation,
  kind: PolicyRules,
  connection: Row,
  prefix: string,
  direction?: string,
): Row[][] {
  return org.store[kind.attachment.name]
    .under(connection)
    .filter((attachment) => attachment.attachmentStatus !== "ATTACHING" && attachment.direction === direction)
    .filter((attachment) => familyOfPolicy(attachment) === familyOf(prefix))
    .map(({ uuid }) => rulesOf(org, kind.rule.name, org.get(kind.policy.name, uuid)));
}

function passes(org: Organisation, connection: Row, direction: string, prefix: string): boolean {
  const filters = policiesOn(org, routeFilters, connection, prefix, direction);
  const matches = (rule: Row) => (rule.prefixMatch === "exact" ? samePrefix : contains)(prefixOf(rule), prefix);
  return filters.length === 0 || filters.flat().some(matches);
}

/** Everything that the peer announces. What the inbound filter stops is INACTIVE. */
function received(org: Organisation, connection: Row): Row[] {
  const asPath = [textAt(protocolOf(org, connection, "BGP"), "/customerAsn")];
  return announcedTo(org, connection).flatMap((prefix) => {
    const session = sessionOf(org, connection, familyOf(prefix));
    const state = passes(org, connection, "INBOUND", prefix) ? "ACTIVE" : "INACTIVE";
    return isEstablished(org, connection, familyOf(prefix))
      ? [route(prefix, "BGP", connection, { state, nextHop: session.customerPeerIp, localPreference: 100, asPath })]
      : [];
  });
}

/** Every route that the router would install if it had no limit, in one family. */
function candidates(org: Organisation, router: Row, family: Family): Row[] {
  const members = (org.members.get(router) ?? []).filter((member) => isLinkUp(org, member));
  const direct = members.flatMap((member) => {
    const subnet = subnetOf(org, member, family);
    return subnet ? [route(networkOf(subnet), "DIRECT", member, { nextHop: subnet.split("/")[0] })] : [];
  });
  const accepted = members
    .flatMap((member) => received(org, member))
    .filter((each) => each.state === "ACTIVE" && familyOf(prefixOf(each)) === family);
  return [...direct, ...accepted];
}

/**
 * Each path counts towards the package's limit, connected subnets first. Equinix does not say which routes a full
 * router drops. Here it is those with the highest addresses, so that an unrelated change never alters the choice.
 */
function fitToLimit(org: Organisation, router: Row, family: Family): { installed: Row[]; dropped: Row[] } {
  const routes = candidates(org, router, family);
  const limit = numberAt(packageOf(org, router), `/totalIPv${family}RoutesMax`);
  if (routes.length <= limit) return { installed: routes, dropped: [] };
  const rank = (each: Row) =>
    `${Number(each.protocolType === "BGP")} ${sortKeyOf(prefixOf(each))} ${textAt(each, "/connection/uuid")}`;
  routes.sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  return { installed: routes.slice(0, limit), dropped: routes.slice(limit) };
}

const active = (org: Organisation, router: Row): Row[] =>
  FAMILIES.flatMap((family) => fitToLimit(org, router, family).installed);

export const routesOverLimit = (org: Organisation, router: Row): Row[] =>
  FAMILIES.flatMap((family) => fitToLimit(org, router, family).dropped);

/** A route is not sent back on the connection that it came from, nor to its own AS unless AS override is on. */
function isPeersOwn(org: Organisation, connection: Row, learned: Row): boolean {
  const bgp = protocolOf(org, connection, "BGP");
  const isSameAs = textAt(learned, "/asPath/0") === textAt(bgp, "/customerAsn");
  return textAt(learned, "/connection/uuid") === connection.uuid || (isSameAs && !at(bgp, "/asOverrideEnabled"));
}

/** What other peers announced, with aggregates in place of their more-specifics, less what the outbound filter stops. */
function advertised(org: Organisation, connection: Row): Row[] {
  const router = routerOf(org, connection);
  const sent = new Map<string, Row>();
  for (const learned of router ? active(org, router) : []) {
    const own = prefixOf(learned);
    if (learned.protocolType !== "BGP" || isPeersOwn(org, connection, learned)) continue;
    if (!isEstablished(org, connection, familyOf(own))) continue;
    const session = sessionOf(org, connection, familyOf(own));
    const aggregate = longestMatch(policiesOn(org, routeAggregations, connection, own).flat(), prefixOf, own);
    const prefix = aggregate ? prefixOf(aggregate) : own;
    const asPath = [String(EQUINIX_ASN), ...(prefix === own ? [textAt(learned, "/asPath/0")] : [])];
    if (passes(org, connection, "OUTBOUND", prefix))
      sent.set(prefix, route(prefix, "BGP", connection, { nextHop: session.equinixPeerIp, asPath }));
  }
  return [...sent.values()];
}

/** `active` belongs to a router, the others to a connection. */
export const LIVE_TABLES = { active, received, advertised };
export type TableName = keyof typeof LIVE_TABLES;

export function refreshTable(org: Organisation, table: TableName, owner: Row, now: number): Row[] {
  const changeLog = { createdDateTime: iso(now), updatedDateTime: iso(now) };
  const routes = LIVE_TABLES[table](org, owner).map((each) => ({ ...each, changeLog }));
  org.snapshots.set(`${table} ${owner.uuid}`, routes);
  return routes;
}

/** The table as it stood at its last refresh. */
export const snapshotOf = (org: Organisation, table: TableName, owner: Row): Row[] =>
  org.snapshots.get(`${table} ${owner.uuid}`) ?? refreshTable(org, table, owner, org.startedAt - SNAPSHOT_AGE);

function routersBehind(org: Organisation, collection: CollectionName, row: Row): (Row | undefined)[] {
  if (collection === "routers") return [row];
  if (collection === "connections") return [routerOf(org, row)];
  const kind = [routeFilters, routeAggregations].find(({ policy }) => policy.name === collection);
  if (!kind) return [];
  const attachments = org.store[kind.attachment.name];
  return attachments.findAll(row.uuid).map((attachment) => routerOf(org, attachments.parentOf(attachment)));
}

/**
 * A table that nobody has refreshed is worked out when it is first read. Call this before a write to `row`, or that
 * table would show the write under an older date.
 */
export function keepSnapshots(org: Organisation, collection: CollectionName, row: Row): void {
  for (const router of new Set(routersBehind(org, collection, row))) {
    if (!router) continue;
    snapshotOf(org, "active", router);
    for (const member of org.members.get(router) ?? []) {
      snapshotOf(org, "received", member);
      snapshotOf(org, "advertised", member);
    }
  }
}
