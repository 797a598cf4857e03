import { callTo } from "../../fabric/call.ts";
import { ITEM_COLUMNS, type Resource } from "../../query/resource.ts";
import { isMetroCode, type Metro, metroOf } from "./model.ts";

export const METROS: Resource<Metro> = {
  name: "metros",
  noun: "metro",
  keywords: "location city region",
  list: () => callTo("getMetros", {}),
  get: (code) => callTo("getMetroByCode", { path: { metroCode: code.toUpperCase() } }),
  isId: isMetroCode,
  namesPlaces: true,
  idColumns: /^(([az]_)?metro|connected_to)$|\bmetroCode$/,
  view: metroOf,
  columns: {
    code: { kind: "code", read: (metro) => metro.code },
    metro: { kind: "code", read: (metro) => metro.code },
    name: ITEM_COLUMNS.name,
    region: { kind: "code", read: (metro) => metro.region },
    country: { read: (metro) => metro.country },
    asn: { kind: "number", read: (metro) => metro.asn },
    local_max_mbps: { kind: "number", read: (metro) => metro.localMaxMbps },
    geo_scopes: { kind: "code", read: (metro) => metro.geoScopes },
    connected_to: { kind: "code", read: (metro) => metro.connected.map((other) => other.code) },
  },
  shown: ["code", "name", "region", "country"],
};
