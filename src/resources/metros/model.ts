import { type Item, itemOf } from "../../query/item.ts";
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

export function metroOf(row: unknown): Metro {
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
