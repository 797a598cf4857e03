import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText, asTexts } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";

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

export function metroOf(row: Reply.Metro): Metro {
  const code = asText(row.code) ?? "";
  return Object.assign(itemOf(row), {
    uuid: code,
    code,
    region: asText(row.region),
    country: asText(row.country),
    asn: asNumber(row.equinixAsn),
    localMaxMbps: asNumber(row.localVCBandwidthMax),
    geoScopes: asTexts(row.geoScopes),
    connected: asList(row.connectedMetros).map((other) => ({
      code: asText(other.code) ?? "",
      latencyMs: asNumber(other.avgLatency),
      maxMbps: asNumber(other.remoteVCBandwidthMax),
    })),
  });
}

export const isMetroCode = (text: string) => /^[a-z]{2}$/i.test(text);
