import { plainResource, type, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

export const TIME_SERVICES = plainResource(
  {
    name: "time_services",
    noun: "time service",
    keywords: "ntp ptp precision",
    list: searchBy("searchTimeServices", "/name", "/uuid"),
    dialect: USUAL_FILTERS,
    get: getBy("getTimeServicesById", "serviceId"),
  },
  {
    type,
    package: property("/package/code", "code"),
    link: property("/operation/operationalStatus", "code"),
    metro: property("/connections/aSide/accessPoint/location/metroCode", "code"),
  },
);
