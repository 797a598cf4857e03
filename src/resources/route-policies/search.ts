import { count, plainResource, type, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

const attachable = { type, connections: count("/connectionsCount"), rules: count("/rulesCount") };

export const ROUTE_FILTERS = plainResource(
  {
    name: "route_filters",
    noun: "route filter",
    list: searchBy("searchRouteFilters", "/name", "/uuid"),
    dialect: USUAL_FILTERS,
    get: getBy("getRouteFilterByUuid", "routeFilterId"),
  },
  { ...attachable, unmatched_routes: property("/notMatchedRuleAction", "code") },
);

export const ROUTE_AGGREGATIONS = plainResource(
  {
    name: "route_aggregations",
    noun: "route aggregation",
    list: searchBy("searchRouteAggregations", "/name", "/uuid"),
    dialect: USUAL_FILTERS,
    get: getBy("getRouteAggregationByUuid", "routeAggregationId"),
  },
  attachable,
);
