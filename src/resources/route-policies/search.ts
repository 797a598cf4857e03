import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { count, plainResource, type, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, type Resource, searchBy } from "../../query/resource.ts";
import type { Family } from "../../util/prefixes.ts";
import {
  type Aggregate,
  type FiltersByDirection,
  isInForce,
  type PolicyAttachment,
  type PolicyRule,
  policyAttachmentOf,
  policyOf,
  type RouteFilter,
  type RoutePolicy,
  ruleOf,
} from "./model.ts";

const counts = { type, connections: count("/connectionsCount"), rules: count("/rulesCount") };

export const ROUTE_FILTERS: Resource<RoutePolicy> = {
  ...plainResource(
    {
      name: "route_filters",
      noun: "route filter",
      list: searchBy("searchRouteFilters", "/name", "/uuid"),
      dialect: USUAL_FILTERS,
      get: getBy("getRouteFilterByUuid", "routeFilterId"),
    },
    { ...counts, unmatched_routes: property("/notMatchedRuleAction", "code") },
  ),
  view: policyOf,
};

export const ROUTE_AGGREGATIONS: Resource<RoutePolicy> = {
  ...plainResource(
    {
      name: "route_aggregations",
      noun: "route aggregation",
      list: searchBy("searchRouteAggregations", "/name", "/uuid"),
      dialect: USUAL_FILTERS,
      get: getBy("getRouteAggregationByUuid", "routeAggregationId"),
    },
    counts,
  ),
  view: policyOf,
};

export const FILTER = {
  resource: ROUTE_FILTERS,
  listRules: (routeFilterId: string) => callTo("getRouteFilterRules", { path: { routeFilterId } }),
  listConnections: (routeFilterId: string) => callTo("getRouteFilterConnections", { path: { routeFilterId } }),
  listAttachments: (connectionId: string) => callTo("getConnectionRouteFilters", { path: { connectionId } }),
  getRule: (routeFilterId: string, routeFilterRuleId: string) =>
    callTo("getRouteFilterRuleByUuid", { path: { routeFilterId, routeFilterRuleId } }),
  getAttachment: (routeFilterId: string, connectionId: string) =>
    callTo("getConnectionRouteFilterByUuid", { path: { routeFilterId, connectionId } }),
};

export const AGGREGATION = {
  resource: ROUTE_AGGREGATIONS,
  listRules: (routeAggregationId: string) => callTo("getRouteAggregationRules", { path: { routeAggregationId } }),
  listConnections: (routeAggregationId: string) =>
    callTo("getRouteAggregationConnections", { path: { routeAggregationId } }),
  listAttachments: (connectionId: string) => callTo("getConnectionRouteAggregations", { path: { connectionId } }),
  getRule: (routeAggregationId: string, routeAggregationRuleId: string) =>
    callTo("getRouteAggregationRuleByUuid", { path: { routeAggregationId, routeAggregationRuleId } }),
  getAttachment: (routeAggregationId: string, connectionId: string) =>
    callTo("getConnectionRouteAggregationByUuid", { path: { routeAggregationId, connectionId } }),
};

/** The calls that read one kind of policy. */
export type PolicyKind = typeof FILTER | typeof AGGREGATION;

/** A policy's live rules. */
export async function rulesOf(estate: Estate, kind: PolicyKind, policyId: string): Promise<PolicyRule[]> {
  return (await estate.scan(kind.listRules(policyId), ruleOf)).filter(({ dead }) => !dead);
}

/** The connections that a policy is attached to, as far as the project list shows them. */
export function connectionsUsing(estate: Estate, kind: PolicyKind, policyId: string): Promise<Item[]> {
  return estate.scan(kind.listConnections(policyId), itemOf);
}

/** The policies of one kind that are in force on a connection, each with Fabric's record of the attachment. */
export async function attachmentsOn(estate: Estate, kind: PolicyKind, connectionId: string) {
  const records = await estate.scan(kind.listAttachments(connectionId), (row) => ({ ...policyAttachmentOf(row), row }));
  return records.filter(isInForce);
}

export async function attachmentOf(estate: Estate, kind: PolicyKind, policyId: string, connectionId: string) {
  return policyAttachmentOf((await estate.read(kind.getAttachment(policyId, connectionId))) ?? {});
}

async function routeFilterOf(estate: Estate, uuid: string): Promise<RouteFilter> {
  const [filter, rules] = await Promise.all([estate.get(ROUTE_FILTERS, uuid), rulesOf(estate, FILTER, uuid)]);
  return { ...filter, rules };
}

/** A connection's filters in one address family. Pass the same `cache` to read a shared filter only once. */
export async function filtersOn(
  estate: Estate,
  connectionId: string,
  family: Family,
  cache = new Map<string, Promise<RouteFilter>>(),
): Promise<FiltersByDirection> {
  const attachments = (await attachmentsOn(estate, FILTER, connectionId)).filter((each) => each.family === family);
  const read = ({ uuid }: PolicyAttachment) => {
    const filter = cache.get(uuid) ?? routeFilterOf(estate, uuid);
    cache.set(uuid, filter);
    return filter;
  };
  const going = (way: string) => Promise.all(attachments.filter(({ direction }) => direction === way).map(read));
  const [inbound, outbound] = await Promise.all([going("INBOUND"), going("OUTBOUND")]);
  return { inbound, outbound };
}

/** The aggregates of a connection's aggregations in one address family. */
export async function aggregatesOn(estate: Estate, connectionId: string, family: Family): Promise<Aggregate[]> {
  const attachments = (await attachmentsOn(estate, AGGREGATION, connectionId)).filter((each) => each.family === family);
  const read = async ({ uuid }: PolicyAttachment) => {
    const rules = await rulesOf(estate, AGGREGATION, uuid);
    return rules.flatMap(({ text, prefix }) => (prefix ? { aggregationUuid: uuid, text, prefix } : []));
  };
  return (await Promise.all(attachments.map(read))).flat();
}
