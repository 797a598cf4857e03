import { type Item, itemOf } from "../../query/item.ts";
import { ITEM_COLUMNS, type Resource } from "../../query/resource.ts";
import { listAt, numberAt, textAt } from "../../util/json.ts";

export interface Metro extends Item {
  code: string;
  region?: string;
  country?: string;
  asn?: number;
  localMaxMbps?: number;
  geoScopes: string[];
  /** `latencyMs` is the average round trip. */
  connected: { code: string; latencyMs?: number; maxMbps?: number }[];
}

function metroOf(row: unknown): Metro {
  const code = textAt(row, "code") ?? "";
  return Object.assign(itemOf(row), {
    uuid: code,
    code,
    region: textAt(row, "region"),
    country: textAt(row, "country"),
    asn: numberAt(row, "equinixAsn"),
    localMaxMbps: numberAt(row, "localVCBandwidthMax"),
    geoScopes: listAt(row, "geoScopes").map(String),
    connected: listAt(row, "connectedMetros").map((other) => ({
      code: textAt(other, "code") ?? "",
      latencyMs: numberAt(other, "avgLatency"),
      maxMbps: numberAt(other, "remoteVCBandwidthMax"),
    })),
  });
}

export const isMetroCode = (text: string) => /^[a-z]{2}$/i.test(text);

export const metros: Resource<Metro> = {
  noun: "metro",
  list: () => ({ operation: "getMetros" }),
  get: (code) => ({ operation: "getMetroByCode", path: { metroCode: code.toUpperCase() } }),
  isId: isMetroCode,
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
