import { bandwidth_mbps, count, metro, PROJECT_FILTER, plainResource, type } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

export const INTERNET_ACCESS = plainResource(
  {
    name: "internet_access",
    noun: "Internet Access service",
    keywords: "eia",
    list: searchBy("searchEiaServices"),
    dialect: PROJECT_FILTER,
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
);

export const IP_BLOCKS = plainResource(
  {
    name: "ip_blocks",
    noun: "IP block",
    list: searchBy("searchIpBlocks"),
    dialect: PROJECT_FILTER,
    mayNeedProject: true,
    get: getBy("getIpBlock", "uuid"),
  },
  { type, prefix_length: count("/prefixLength"), ownership: property("/ownership", "code"), metro },
);
