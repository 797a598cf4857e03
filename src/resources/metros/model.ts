import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText, asTexts } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";

export type Metro = ReturnType<typeof metroOf>;

export function metroOf(row: Reply.Metro) {
  const code = asText(row.code) ?? "";
  return Object.assign(itemOf(row), {
    uuid: code,
    code,
    region: asText(row.region),
    country: asText(row.country),
    latitude: asNumber(row.geoCoordinates?.latitude),
    longitude: asNumber(row.geoCoordinates?.longitude),
    asn: asNumber(row.equinixAsn),
    localMaxMbps: asNumber(row.localVCBandwidthMax),
    geoScopes: asTexts(row.geoScopes),
    connected: asList(row.connectedMetros).map((other) => ({
      code: asText(other.code) ?? "",
      /** The average round trip. */
      latencyMs: asNumber(other.avgLatency),
      maxMbps: asNumber(other.remoteVCBandwidthMax),
    })),
  });
}

export const isMetroCode = (text: string) => /^[a-z]{2}$/i.test(text);
