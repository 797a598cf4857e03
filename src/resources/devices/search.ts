import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { count, plainResource, type } from "../../query/plain-resource.ts";
import { getBy, property, type Resource } from "../../query/resource.ts";

const listed = plainResource(
  {
    name: "devices",
    noun: "Network Edge device",
    keywords: "virtual firewall",
    list: () => callTo("getVirtualDevices", {}),
    collections: ["networkEdgeDevices"],
    get: getBy("getVirtualDevice", "uuid"),
  },
  {
    type,
    metro: property("/metroCode", "code"),
    vendor: property("/deviceTypeVendor"),
    priority: property("/redundancyType", "code"),
    interfaces: count("/interfaceCount"),
  },
  ["project_id"],
);

export const DEVICES: Resource<Item & { metro?: string; interfaceIds: number[] }> = {
  ...listed,
  view: (row: Reply.EdgeVirtualDeviceDetailsResponse) => ({
    ...itemOf(row),
    type: asText(row.deviceTypeCode),
    metro: asText(row.metroCode),
    interfaceIds: asList(row.interfaces).flatMap(({ id }) => asNumber(id) ?? []),
  }),
};
