import { callTo } from "../../fabric/call.ts";
import { itemOf } from "../../query/item.ts";
import { count, plainResource, type } from "../../query/plain-resource.ts";
import { getBy, property } from "../../query/resource.ts";
import { textAt } from "../../util/json.ts";

export const DEVICES = plainResource(
  {
    name: "devices",
    noun: "Network Edge device",
    keywords: "virtual firewall",
    list: () => callTo("getVirtualDevices", {}),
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
);
