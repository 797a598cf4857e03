import { bandwidth_mbps, ID_AND_STATE_FILTERS, plainResource, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

export const APP_DOMAINS = plainResource(
  {
    name: "app_domains",
    noun: "application domain",
    list: searchBy("searchAppDomains"),
    dialect: USUAL_FILTERS,
    get: getBy("getAppDomainByUuid", "appDomainId"),
  },
  {},
);

export const APP_LINKS = plainResource(
  {
    name: "app_links",
    noun: "application link",
    list: searchBy("searchAppLinks"),
    dialect: USUAL_FILTERS,
    get: getBy("getAppLinkByUuid", "appLinkId"),
  },
  { bandwidth_mbps, router_uuid: property("/router/uuid", "id"), address: property("/ipv4Address") },
);

export const APP_SERVICES = plainResource(
  {
    name: "app_services",
    noun: "application service",
    list: searchBy("searchAppServices"),
    dialect: USUAL_FILTERS,
    get: getBy("getAppServiceByUuid", "appServiceId"),
  },
  { endpoint: property("/endpoint"), source_domains: property("/sourceDomains") },
);

export const APP_SUBSCRIPTIONS = plainResource(
  {
    name: "app_subscriptions",
    noun: "application subscription",
    list: searchBy("searchAppSubscriptions"),
    dialect: ID_AND_STATE_FILTERS,
    get: getBy("getAppSubscriptionByUuid", "appSubscriptionId"),
  },
  {
    app_link_uuid: property("/source/appLink/uuid", "id"),
    app_service_uuid: property("/target/appService/uuid", "id"),
  },
  ["name"],
);
