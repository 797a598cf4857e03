import { type BodyOf, callTo } from "../../fabric/call.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { isInForce } from "../../query/item.ts";
import { count, plainResource, type, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, type Resource, searchBy } from "../../query/resource.ts";
import { Failure } from "../../util/failure.ts";
import type { Family } from "../../util/prefixes.ts";
import {
  type Aggregate,
  type FiltersByDirection,
  policyAttachmentOf,
  policyOf,
  type RouteFilter,
  type RoutePolicy,
  ruleOf,
} from "./model.ts";

type RuleBody = BodyOf<"createRouteFilterRule">;

const counts = { type, connections: count("/connectionsCount"), rules: count("/rulesCount") };

const policies = (resource: Resource): Resource<RoutePolicy> => ({ ...resource, view: policyOf });

const ROUTE_FILTERS = plainResource(
  {
    name: "route_filters",
    noun: "route filter",
    list: searchBy("searchRouteFilters", "/name", "/uuid"),
    dialect: USUAL_FILTERS,
    get: getBy("getRouteFilterByUuid", "routeFilterId"),
  },
  { ...counts, unmatched_routes: property("/notMatchedRuleAction", "code") },
);

const ROUTE_AGGREGATIONS = plainResource(
  {
    name: "route_aggregations",
    noun: "route aggregation",
    list: searchBy("searchRouteAggregations", "/name", "/uuid"),
    dialect: USUAL_FILTERS,
    get: getBy("getRouteAggregationByUuid", "routeAggregationId"),
  },
  counts,
);

export const FILTER = {
  name: "route_filter",
  resource: policies(ROUTE_FILTERS),
  create: "createRouteFilter",
  patch: "patchRouteFilterByUuid",
  patchRule: "patchRouteFilterRuleByUuid",
  listRules: (routeFilterId: string) => callTo("getRouteFilterRules", { path: { routeFilterId } }),
  listConnections: (routeFilterId: string) => callTo("getRouteFilterConnections", { path: { routeFilterId } }),
  listAttachments: (connectionId: string) => callTo("getConnectionRouteFilters", { path: { connectionId } }),
  listRouterAttachments: (routerId: string) =>
    callTo("searchCloudRouterRouteFilterAttachments", { path: { routerId }, body: {} }),
  getRule: (routeFilterId: string, routeFilterRuleId: string) =>
    callTo("getRouteFilterRuleByUuid", { path: { routeFilterId, routeFilterRuleId } }),
  getAttachment: (routeFilterId: string, connectionId: string) =>
    callTo("getConnectionRouteFilterByUuid", { path: { routeFilterId, connectionId } }),
  createRule: (routeFilterId: string, body: RuleBody) =>
    callTo("createRouteFilterRule", { path: { routeFilterId }, body }),
  createRules: (routeFilterId: string, data: RuleBody[]) =>
    callTo("createRouteFilterRulesInBulk", { path: { routeFilterId }, body: { data } }),
  attach: "attachConnectionRouteFilter",
  detach: (routeFilterId: string, connectionId: string) =>
    callTo("detachConnectionRouteFilter", { path: { routeFilterId, connectionId } }),
} as const;

export const AGGREGATION = {
  name: "route_aggregation",
  resource: policies(ROUTE_AGGREGATIONS),
  create: "createRouteAggregation",
  patch: "patchRouteAggregationByUuid",
  patchRule: "patchRouteAggregationRuleByUuid",
  listRules: (routeAggregationId: string) => callTo("getRouteAggregationRules", { path: { routeAggregationId } }),
  listConnections: (routeAggregationId: string) =>
    callTo("getRouteAggregationConnections", { path: { routeAggregationId } }),
  listAttachments: (connectionId: string) => callTo("getConnectionRouteAggregations", { path: { connectionId } }),
  listRouterAttachments: (routerId: string) =>
    callTo("searchCloudRouterRouteAggregationAttachments", { path: { routerId }, body: {} }),
  getRule: (routeAggregationId: string, routeAggregationRuleId: string) =>
    callTo("getRouteAggregationRuleByUuid", { path: { routeAggregationId, routeAggregationRuleId } }),
  getAttachment: (routeAggregationId: string, connectionId: string) =>
    callTo("getConnectionRouteAggregationByUuid", { path: { routeAggregationId, connectionId } }),
  createRule: (routeAggregationId: string, body: BodyOf<"createRouteAggregationRule">) =>
    callTo("createRouteAggregationRule", { path: { routeAggregationId }, body }),
  createRules: (routeAggregationId: string, data: BodyOf<"createRouteAggregationRule">[]) =>
    callTo("createRouteAggregationRulesInBulk", { path: { routeAggregationId }, body: { data } }),
  attach: "attachConnectionRouteAggregation",
  detach: (routeAggregationId: string, connectionId: string) =>
    callTo("detachConnectionRouteAggregation", { path: { routeAggregationId, connectionId } }),
} as const;

/** What differs between the two kinds of policy in the API. */
export type PolicyKind = typeof FILTER | typeof AGGREGATION;

/** A policy's live rules. */
export async function rulesOf(estate: Estate, kind: PolicyKind, policyId: string) {
  const call = kind.listRules(policyId);
  const rules = await estate.reuse({ key: ["rules", call] }, (source) => source.scan(call, ruleOf));
  return rules.filter(({ dead }) => !dead);
}

/** The policies of one kind that are in force on a connection, each with Fabric's record of the attachment. */
export async function attachmentsOn(estate: Estate, kind: PolicyKind, connectionId: string) {
  const call = kind.listAttachments(connectionId);
  const records = await estate.reuse({ key: ["attachments", call] }, (source) =>
    source.scan(call, (row) => ({ ...policyAttachmentOf(row), row })),
  );
  return records.filter(isInForce);
}

/** The policies of one kind that are in force on a router's connections. Only an attachment's address names its connection. */
export function attachmentsOnRouter(estate: Estate, kind: PolicyKind, routerId: string) {
  const call = kind.listRouterAttachments(routerId);
  return estate.reuse({ key: [call] }, async (source) => {
    const attachments = await source.scan(call, (row) => {
      const [, connectionUuid] = /\/connections\/([^/]+)\//.exec(asText(row.href) ?? "") ?? [];
      if (!connectionUuid)
        throw new Failure("fabric_unavailable", `Fabric did not say where a ${kind.resource.noun} is attached.`);
      return { ...policyAttachmentOf(row), connectionUuid };
    });
    return attachments.filter(isInForce);
  });
}

async function routeFilterOf(estate: Estate, uuid: string): Promise<RouteFilter> {
  const [filter, rules] = await Promise.all([estate.get(FILTER.resource, uuid), rulesOf(estate, FILTER, uuid)]);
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
  const read = ({ uuid }: { uuid: string }) => {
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
  const read = async ({ uuid }: { uuid: string }) => {
    const rules = await rulesOf(estate, AGGREGATION, uuid);
    return rules.flatMap(({ text, prefix }) => (prefix ? { aggregationUuid: uuid, text, prefix } : []));
  };
  return (await Promise.all(attachments.map(read))).flat();
}
