import { SECRET_MARKER } from "../accounts.ts";
import { demand, demandOneOf } from "../errors.ts";
import { listAt, type Row, rowAt, textAt } from "../json.ts";

interface Provider {
  key: RegExp;
  keyHint: string;
  needs: "sellerRegion" | "peeringType";
  /** A new connection waits until somebody accepts it in the provider's console. */
  accepts?: boolean;
}

export const CLOUDS = {
  aws: "AWS Direct Connect",
  azure: "Azure ExpressRoute",
  google: "Google Cloud Partner Interconnect Zone 1",
  googleZone2: "Google Cloud Partner Interconnect Zone 2",
  oracle: "Oracle Cloud Infrastructure FastConnect",
};

const PROVIDERS: Record<string, Provider> = {
  [CLOUDS.aws]: { key: /^\d{12}$/, keyHint: "a 12-digit AWS account id", needs: "sellerRegion", accepts: true },
  [CLOUDS.azure]: {
    key: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
    keyHint: "the circuit's service key, a UUID",
    needs: "peeringType",
  },
  [CLOUDS.google]: { key: /.\/1$/, keyHint: "a pairing key that ends in /1", needs: "sellerRegion" },
  [CLOUDS.googleZone2]: { key: /.\/2$/, keyHint: "a pairing key that ends in /2", needs: "sellerRegion" },
  [CLOUDS.oracle]: { key: /^ocid1\../, keyHint: "the virtual circuit's OCID", needs: "sellerRegion" },
};

const POINT = "/zSide/accessPoint";

export const providerOf = (profile: Row): Provider | undefined => PROVIDERS[textAt(profile, "/name")];

export const profileSettings = (profile: Row): Row => rowAt(profile, "/accessPointTypeConfigs/0");

export function demandProviderKey(profile: Row, key: string): void {
  const provider = providerOf(profile);
  const valid = !provider || provider.key.test(key) || key.includes(SECRET_MARKER);
  demand(valid, `${POINT}/authenticationKey`, `Must be ${provider?.keyHint}`);
}

export const metroOfProfile = (profile: Row, metroCode: string): unknown =>
  listAt(profile, "/metros").find((metro) => textAt(metro, "/code") === metroCode);

/** Checks the Z-side fields that the profile's owner asks for. */
export function demandProviderFields(profile: Row, point: Row): void {
  const metroCode = textAt(point, "/location/metroCode");
  const metro = metroOfProfile(profile, metroCode);
  demand(
    metro,
    `${POINT}/location/metroCode`,
    metroCode ? "The profile is not offered in this metro" : "The seller's metro is required",
  );
  demandProviderKey(profile, textAt(point, "/authenticationKey"));
  const needs = providerOf(profile)?.needs;
  if (needs === "sellerRegion")
    demandOneOf(point.sellerRegion, Object.keys(rowAt(metro, "/sellerRegions")), `${POINT}/sellerRegion`);
  if (needs === "peeringType")
    demandOneOf(point.peeringType, ["PRIVATE", "MICROSOFT", "PUBLIC", "MANUAL"], `${POINT}/peeringType`);
}
