import { demand } from "../errors.ts";
import type { Row } from "../json.ts";
import { ROOT } from "../state/collection.ts";

type Place = [name: string, region: string, country: string, latitude: number, longitude: number, currency?: string];

/** A metro without a currency has no price list. */
const PLACES: Record<string, Place> = {
  DC: ["Ashburn", "AMER", "US", 39.0, -77.5, "USD"],
  NY: ["New York", "AMER", "US", 40.8, -74.1, "USD"],
  CH: ["Chicago", "AMER", "US", 41.9, -87.6, "USD"],
  DA: ["Dallas", "AMER", "US", 32.8, -96.8, "USD"],
  SV: ["Silicon Valley", "AMER", "US", 37.3, -121.9, "USD"],
  SE: ["Seattle", "AMER", "US", 47.6, -122.3, "USD"],
  MI: ["Miami", "AMER", "US", 25.8, -80.2],
  LD: ["London", "EMEA", "GB", 51.5, -0.6, "GBP"],
  AM: ["Amsterdam", "EMEA", "NL", 52.3, 4.9, "EUR"],
  FR: ["Frankfurt", "EMEA", "DE", 50.1, 8.7, "EUR"],
  PA: ["Paris", "EMEA", "FR", 48.9, 2.4, "EUR"],
  SG: ["Singapore", "APAC", "SG", 1.3, 103.8, "USD"],
  TY: ["Tokyo", "APAC", "JP", 35.6, 139.7, "USD"],
  SY: ["Sydney", "APAC", "AU", -33.9, 151.2, "USD"],
};

export const METRO_CODES = Object.keys(PLACES);
export const EQUINIX_ASN = 64500;

const hrefOf = (code: string): string => `${ROOT.href}/metros/${code}`;

const LOCATIONS = new Map(
  Object.entries(PLACES).map(([code, [metroName, region]]) => [code, { region, metroName, metroCode: code }]),
);

export function locationOf(metroCode: string, property = "/location/metroCode"): Row {
  const location = LOCATIONS.get(metroCode);
  demand(location, property, metroCode ? "Unknown metro" : "A metro code is required");
  return location;
}

export const currencyIn = (metroCode: string): string | undefined => PLACES[metroCode]?.[5];

/** Round-trip milliseconds: light in fibre along a route half as long again as the great circle. */
export function usualLatency(from: string, to: string): number {
  const radians = (code: string, index: 3 | 4) => ((PLACES[code]?.[index] ?? 0) * Math.PI) / 180;
  const [a, b] = [radians(from, 3), radians(to, 3)];
  const cosine = Math.sin(a) * Math.sin(b) + Math.cos(a) * Math.cos(b) * Math.cos(radians(from, 4) - radians(to, 4));
  const kilometres = 6371 * Math.acos(Math.min(1, cosine));
  return Math.round(10 + kilometres * 0.15) / 10;
}

export const metroRows = (): Row[] =>
  Object.entries(PLACES).map(([code, [name, region, country, latitude, longitude]]) => ({
    href: hrefOf(code),
    type: "XF_METRO",
    code,
    region,
    name,
    country,
    equinixAsn: EQUINIX_ASN,
    localVCBandwidthMax: 50_000,
    geoCoordinates: { latitude, longitude },
    connectedMetros: METRO_CODES.filter((other) => other !== code).map((other) => ({
      href: hrefOf(other),
      code: other,
      avgLatency: usualLatency(code, other),
      remoteVCBandwidthMax: 25_000,
    })),
    ...(country === "US" && { geoScopes: ["CONUS"] }),
  }));
