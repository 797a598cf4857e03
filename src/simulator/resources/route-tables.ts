import { numberAt, pick, type Row, textAt, uuidOf } from "../json.ts";
import { HOUR, iso } from "../state/clock.ts";
import type { Organisation } from "../state/organisation.ts";
import { seedOf } from "../state/random.ts";
import { contains, FAMILIES, familyOf, networkOf, samePrefix } from "./addresses.ts";
import { routerOf } from "./connections.ts";
import { EQUINIX_ASN } from "./metros.ts";
import { familyOfPolicy, type PolicyRules, routeAggregations, routeFilters, rulesOf } from "./route-policies.ts";
import { packageOf } from "./routers.ts";
import { isUp, protocolOf, sessionOf, subnetOf } from "./routing-protocols.ts";

/** How old a table is when nobody has refreshed it. */
export const SNAPSHOT_AGE = 2 * HOUR;

const prefixOf = (route: Row): string => textAt(route, "/prefix");

function usualPrefixes(connection: Row): string[] {
  const seed = seedOf(uuidOf(connection)) >>> 0;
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
  return (org.announcements.get(connection) ?? usualPrefixes(connection)).flatMap((prefix) => {
    const session = sessionOf(org, connection, familyOf(prefix));
    const state = passes(org, connection, "INBOUND", prefix) ? "ACTIVE" : "INACTIVE";
    return isUp(session)
      ? [route(prefix, "BGP", connection, { state, nextHop: session.customerPeerIp, localPreference: 100, asPath })]
      : [];
  });
}

function active(org: Organisation, router: Row): Row[] {
  const members = org.members.get(router) ?? [];
  const accepted = members.flatMap((member) => received(org, member)).filter(({ state }) => state === "ACTIVE");
  return FAMILIES.flatMap((family) => {
    const direct = members.flatMap((member) => {
      const subnet = subnetOf(org, member, family);
      return subnet ? [route(networkOf(subnet), "DIRECT", member, { nextHop: subnet.split("/")[0] })] : [];
    });
    const cap = numberAt(packageOf(org, router), `/totalIPv${family}RoutesMax`);
    return [...direct, ...accepted.filter((each) => familyOf(prefixOf(each)) === family)].slice(0, cap);
  });
}

/** What other peers announced, with aggregates in place of their more-specifics, less what the outbound filter stops. */
function advertised(org: Organisation, connection: Row): Row[] {
  const router = routerOf(org, connection);
  const sent = new Map<string, Row>();
  for (const learned of router ? active(org, router) : []) {
    const own = prefixOf(learned);
    const session = sessionOf(org, connection, familyOf(own));
    if (learned.protocolType !== "BGP" || textAt(learned, "/connection/uuid") === connection.uuid || !isUp(session))
      continue;
    const aggregates = policiesOn(org, routeAggregations, connection, own).flat().map(prefixOf);
    const prefix = aggregates.find((aggregate) => contains(aggregate, own)) ?? own;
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
