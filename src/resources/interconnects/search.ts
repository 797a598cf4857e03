import { count, metro, plainResource, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, searchBy } from "../../query/resource.ts";

export const INTERCONNECTS = plainResource(
  {
    name: "interconnects",
    noun: "interconnect",
    list: searchBy("searchInterconnects"),
    dialect: USUAL_FILTERS,
    get: getBy("getInterconnectByUuid", "interconnectId"),
  },
  { metro, package: property("/package/code", "code"), allocated_mbps: count("/usedBandwidth") },
);
