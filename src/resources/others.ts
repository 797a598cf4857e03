import type { Call, OperationId } from "../fabric/catalogue.ts";
import { itemOf } from "../query/item.ts";
import {
  type Clause,
  type Column,
  type Dialect,
  getBy,
  ITEM_COLUMNS,
  ITEM_PROPERTIES,
  property,
  type Resource,
  searchBy,
} from "../query/resource.ts";
import { textAt } from "../util/json.ts";

type Declared = Pick<Resource, "noun" | "list"> & Partial<Resource>;

/** A resource that needs no view of its own: its extra columns read Fabric's properties, and all are shown. */
function plain(declared: Declared, extra: Record<string, Column>, without: string[] = []): Resource {
  const kept = (name: string) => !without.includes(name);
  return {
    view: itemOf,
    columns: Object.fromEntries(Object.entries({ ...ITEM_COLUMNS, ...extra }).filter(([name]) => kept(name))),
    shown: [...new Set(["uuid", "name", "status", ...Object.keys(extra)])].filter(kept),
    ...declared,
  };
}

const usual: Dialect = { properties: ITEM_PROPERTIES };
const equalities: Dialect = { properties: { uuid: "/uuid", status: "/state" }, equalsOnly: true };
const byProject: Dialect = { properties: { project_id: ITEM_PROPERTIES.project_id }, equalsOnly: true };
const { type } = ITEM_COLUMNS;
const metro = property("/location/metroCode", "code");
const bandwidth_mbps = property("/bandwidth", "number");
const count = (path: string) => property(path, "number");
const attachable = { type, connections: count("/connectionsCount"), rules: count("/rulesCount") };
const NO_HISTORY = ["created", "created_by", "updated", "updated_by"];

const ANY_STATE = { or: ["=", "!="].map((operator) => ({ property: "/state", operator, values: ["DEPROVISIONED"] })) };

/** These searches leave deleted rows out unless the filter names their state. */
function withDeleted(operation: OperationId): (clauses: Clause[]) => Call {
  const namesState = (clause: Clause) => "property" in clause && clause.property === "/state";
  return (clauses) => searchBy(operation)(clauses.some(namesState) ? clauses : [...clauses, ANY_STATE]);
}

export const OTHER_RESOURCES = {
  route_filters: plain(
    {
      noun: "route filter",
      list: searchBy("searchRouteFilters", "/name", "/uuid"),
      dialect: usual,
      get: getBy("getRouteFilterByUuid", "routeFilterId"),
    },
    { ...attachable, unmatched_routes: property("/notMatchedRuleAction", "code") },
  ),
  route_aggregations: plain(
    {
      noun: "route aggregation",
      list: searchBy("searchRouteAggregations", "/name", "/uuid"),
      dialect: usual,
      get: getBy("getRouteAggregationByUuid", "routeAggregationId"),
    },
    attachable,
  ),
  streams: plain(
    {
      noun: "stream",
      list: withDeleted("searchStreams"),
      dialect: usual,
      get: getBy("getStreamByUuid", "streamId"),
    },
    {
      assets: count("/assetsCount"),
      subscriptions: count("/streamSubscriptionsCount"),
      alert_rules: count("/alertRulesCount"),
    },
  ),
  stream_subscriptions: plain(
    {
      noun: "stream subscription",
      list: withDeleted("searchStreamSubscriptions"),
      dialect: { properties: { uuid: "/uuid", name: "/name", status: "/state", stream_uuid: "/streamUuid" } },
    },
    {
      enabled: property("/enabled", "flag"),
      sink: property("/sink/type", "code"),
      stream_uuid: { kind: "id", read: (_, row) => textAt(row, "href")?.match(/\/streams\/([^/]+)/)?.[1] },
      last_delivery: property("/operation/lastSuccessfulDeliveryDateTime", "time"),
    },
    ["project_id"],
  ),
  stream_assets: plain(
    {
      noun: "stream asset",
      list: searchBy("searchStreamAssets"),
      dialect: { properties: { uuid: "/uuid", stream_uuid: "/streamUuid" }, equalsOnly: true },
      view(row) {
        const state = textAt(row, "attachmentStatus");
        return { ...itemOf(row), state, status: state, dead: state === "DETACHED" };
      },
    },
    { type, stream_uuid: property("/streamUuid", "id"), metrics: property("/metricsEnabled", "flag") },
    ["name", ...NO_HISTORY],
  ),
  time_services: plain(
    {
      noun: "time service",
      list: searchBy("searchTimeServices", "/name", "/uuid"),
      dialect: usual,
      get: getBy("getTimeServicesById", "serviceId"),
    },
    {
      type,
      package: property("/package/code", "code"),
      link: property("/operation/operationalStatus", "code"),
      metro: property("/connections/aSide/accessPoint/location/metroCode", "code"),
    },
  ),
  internet_access: plain(
    {
      noun: "Internet Access service",
      list: searchBy("searchEiaServices"),
      dialect: byProject,
      mayNeedProject: true,
      get: getBy("getEiaService", "uuid"),
    },
    {
      type,
      bandwidth_mbps,
      metro: property("/locations/metroCode", "code"),
      routing: property("/routingProtocol/type", "code"),
      billing: property("/billing/type", "code"),
    },
  ),
  ip_blocks: plain(
    {
      noun: "IP block",
      list: searchBy("searchIpBlocks"),
      dialect: byProject,
      mayNeedProject: true,
      get: getBy("getIpBlock", "uuid"),
      view: (row) => ({ ...itemOf(row), name: textAt(row, "prefix") }),
    },
    { type, prefix_length: count("/prefixLength"), ownership: property("/ownership", "code"), metro },
  ),
  exchange_services: plain(
    {
      noun: "Internet Exchange service",
      list: searchBy("searchExchangeService"),
      dialect: byProject,
      mayNeedProject: true,
      get: getBy("getExchangeServiceById", "exchangeServiceId"),
    },
    { bandwidth_mbps, metro, asn: count("/routingProtocol/customerAsn") },
  ),
  interconnects: plain(
    {
      noun: "interconnect",
      list: searchBy("searchInterconnects"),
      dialect: usual,
      get: getBy("getInterconnectByUuid", "interconnectId"),
    },
    { metro, package: property("/package/code", "code"), allocated_mbps: count("/usedBandwidth") },
  ),
  optical_connects: plain(
    {
      noun: "optical connect",
      list: searchBy("searchOpticalConnect"),
      dialect: equalities,
      get: getBy("getOpticalConnectByUuid", "opticalConnectId"),
    },
    {
      bandwidth_mbps,
      path_type: property("/pathType", "code"),
      a_ibx: property("/aSide/location/ibxCode", "code"),
      z_ibx: property("/zSide/location/ibxCode", "code"),
    },
    ["project_id"],
  ),
  loas: plain(
    {
      noun: "letter of authorization",
      list: searchBy("searchLoa"),
      dialect: equalities,
      get: getBy("getLoaByUuid", "loaId"),
    },
    { type, ibx: property("/location/ibxCode", "code"), expires: property("/expirationDateTime", "time") },
    ["project_id"],
  ),
  company_profiles: plain(
    {
      noun: "company profile",
      list: searchBy("searchCompanyProfile"),
      dialect: { properties: { uuid: "/uuid", name: "/name" } },
      get: getBy("getCompanyProfile", "companyProfileId"),
    },
    { metro: property("/metros/metroCode", "code"), tags: property("/tags/name") },
    ["project_id"],
  ),
  app_domains: plain(
    {
      noun: "application domain",
      list: searchBy("searchAppDomains"),
      dialect: usual,
      get: getBy("getAppDomainByUuid", "appDomainId"),
    },
    {},
  ),
  app_links: plain(
    {
      noun: "application link",
      list: searchBy("searchAppLinks"),
      dialect: usual,
      get: getBy("getAppLinkByUuid", "appLinkId"),
    },
    { bandwidth_mbps, router_uuid: property("/router/uuid", "id"), address: property("/ipv4Address") },
  ),
  app_services: plain(
    {
      noun: "application service",
      list: searchBy("searchAppServices"),
      dialect: usual,
      get: getBy("getAppServiceByUuid", "appServiceId"),
    },
    { endpoint: property("/endpoint"), source_domains: property("/sourceDomains") },
  ),
  app_subscriptions: plain(
    {
      noun: "application subscription",
      list: searchBy("searchAppSubscriptions"),
      dialect: equalities,
      get: getBy("getAppSubscriptionByUuid", "appSubscriptionId"),
    },
    {
      app_link_uuid: property("/source/appLink/uuid", "id"),
      app_service_uuid: property("/target/appService/uuid", "id"),
    },
    ["name"],
  ),
  devices: plain(
    {
      noun: "Network Edge device",
      list: () => ({ operation: "getVirtualDevices" }),
      get: getBy("getVirtualDevice", "uuid"),
      view: (row) => ({ ...itemOf(row), type: textAt(row, "deviceTypeCode") }),
    },
    {
      type,
      metro: property("/metroCode", "code"),
      vendor: property("/deviceTypeVendor"),
      priority: property("/redundancyType", "code"),
      interfaces: count("/interfaceCount"),
    },
    ["project_id"],
  ),
};
