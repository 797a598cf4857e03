import { SECRET_MARKER } from "../accounts.ts";
import { demand, demandOneOf } from "../errors.ts";
import { listAt, type Row, rowAt, textAt } from "../json.ts";
import { isGone } from "../state/lifecycle.ts";
import type { Organisation } from "../state/organisation.ts";

interface Provider {
  key: RegExp;
  keyHint: string;
  needs: "sellerRegion" | "peeringType";
  /** The provider status in which a new connection waits until its customer has acted in the provider's console. */
  waitsIn?: "PENDING_APPROVAL" | "PENDING_BGP";
  /** A key is for one connection, or for one primary and one secondary in a metro. Otherwise it is an account's. */
  keyIsFor?: "connection" | "pair";
  /** The only ASN that it peers from. */
  asn?: number;
  needsBgpKey?: boolean;
}

export const CLOUDS = {
  aws: "AWS Direct Connect",
  azure: "Azure ExpressRoute",
  google: "Google Cloud Partner Interconnect Zone 1",
  googleZone2: "Google Cloud Partner Interconnect Zone 2",
  oracle: "Oracle Cloud Infrastructure FastConnect",
};

const google = (zone: number): Provider => ({
  key: new RegExp(`./${zone}$`),
  keyHint: `a pairing key that ends in /${zone}`,
  needs: "sellerRegion",
  waitsIn: "PENDING_APPROVAL",
  keyIsFor: "connection",
  asn: 16_550,
});

const PROVIDERS: Record<string, Provider> = {
  [CLOUDS.aws]: {
    key: /^\d{12}$/,
    keyHint: "a 12-digit AWS account id",
    needs: "sellerRegion",
    waitsIn: "PENDING_APPROVAL",
    needsBgpKey: true,
  },
  [CLOUDS.azure]: {
    key: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i,
    keyHint: "the circuit's service key, a UUID",
    needs: "peeringType",
    waitsIn: "PENDING_BGP",
    keyIsFor: "pair",
    asn: 12_076,
  },
  [CLOUDS.google]: google(1),
  [CLOUDS.googleZone2]: google(2),
  [CLOUDS.oracle]: {
    key: /^ocid1\../,
    keyHint: "the virtual circuit's OCID",
    needs: "sellerRegion",
    keyIsFor: "connection",
    asn: 31_898,
  },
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

const keyOf = (connection: Row): string => textAt(connection, `${POINT}/authenticationKey`);

/** The cloud at a connection's far end. A seeded key stands for a cloud whose side is ready and agrees with anything. */
export function cloudBehind(org: Organisation, connection: Row): Provider | undefined {
  const profile = org.store.serviceProfiles.find(textAt(connection, `${POINT}/profile/uuid`));
  return profile && !keyOf(connection).includes(SECRET_MARKER) ? providerOf(profile) : undefined;
}

/** Refuses a new order whose key is used up, or belongs somewhere else. */
export function demandUsableKey(org: Organisation, order: Row): void {
  const { keyIsFor } = cloudBehind(org, order) ?? {};
  if (!keyIsFor) return;
  const property = `${POINT}/authenticationKey`;
  const [, region] = /\/([a-z]+-[a-z]+\d+)\/[12]$/.exec(keyOf(order)) ?? [];
  demand(!region || region === textAt(order, `${POINT}/sellerRegion`), property, "The key is for another region");
  const users = org.store.connections.rows.filter((other) => !isGone(other) && keyOf(other) === keyOf(order));
  const differs = (other: Row, pointer: string) => textAt(other, pointer) !== textAt(order, pointer);
  const isPartner = (other: Row) => keyIsFor === "pair" && differs(other, "/redundancy/priority");
  demand(users.every(isPartner), property, "The key is already in use");
  const metro = `${POINT}/location/metroCode`;
  demand(!users.some((other) => differs(other, metro)), metro, "The circuit is in another metro");
}

/** Whether the cloud at the far end would bring this BGP session up. */
export function cloudWouldPeer(org: Organisation, connection: Row, bgp: Row): boolean {
  const cloud = cloudBehind(org, connection);
  if (!cloud) return true;
  const isWaiting = textAt(connection, "/operation/providerStatus") === cloud.waitsIn;
  return !isWaiting && (cloud.asn ?? bgp.customerAsn) === bgp.customerAsn && (!cloud.needsBgpKey || !!bgp.bgpAuthKey);
}
