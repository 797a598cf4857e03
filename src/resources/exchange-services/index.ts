import { bandwidth_mbps, count, metro, PROJECT_FILTER, plainResource } from "../../query/plain-resource.ts";
import { getBy, searchBy } from "../../query/resource.ts";
import type { ResourceFolder } from "../folder.ts";

const EXCHANGE_SERVICES = plainResource(
  {
    name: "exchange_services",
    noun: "Internet Exchange service",
    keywords: "ix peering",
    list: searchBy("searchExchangeService"),
    dialect: PROJECT_FILTER,
    mayNeedProject: true,
    get: getBy("getExchangeServiceById", "exchangeServiceId"),
  },
  { bandwidth_mbps, metro, asn: count("/routingProtocol/customerAsn") },
);

export default { resources: [EXCHANGE_SERVICES] } satisfies ResourceFolder;
