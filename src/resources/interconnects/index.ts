import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { count, metro, plainResource, USUAL_FILTERS } from "../../query/plain-resource.ts";
import { getBy, property, type Resource, searchBy } from "../../query/resource.ts";
import type { ResourceFolder } from "../folder.ts";

const listed = plainResource(
  {
    name: "interconnects",
    noun: "interconnect",
    list: searchBy("searchInterconnects"),
    dialect: USUAL_FILTERS,
    get: getBy("getInterconnectByUuid", "interconnectId"),
  },
  { metro, package: property("/package/code", "code"), allocated_mbps: count("/usedBandwidth") },
);

export const INTERCONNECTS: Resource<Item & { metro?: string }> = {
  ...listed,
  view: (row: Reply.Interconnect) => ({ ...itemOf(row), metro: asText(row.location?.metroCode) }),
};

export default { resources: [INTERCONNECTS] } satisfies ResourceFolder;
