import type { Estate } from "../../query/estate.ts";
import type { Router, RouterPackage } from "../routers/model.ts";
import { allPackages, packageOf, ROUTERS } from "../routers/search.ts";
import { offersBandwidth, type ServiceProfile } from "../service-profiles/model.ts";
import { SERVICE_PROFILES } from "../service-profiles/search.ts";
import { type Connection, routerEnd } from "./model.ts";

/** What limits the bandwidth that a connection can be changed to. */
interface BandwidthLimits {
  profile?: ServiceProfile;
  routerPackage?: RouterPackage;
}

/** The sizes that Equinix bills by. */
const TIERS_MBPS = [10, 50, 200, 500, 1000, 2000, 5000, 10_000, 25_000, 50_000];

export async function profileBehind(estate: Estate, { z }: Connection) {
  return z.kind === "profile" && z.uuid ? estate.get(SERVICE_PROFILES, z.uuid) : undefined;
}

/** `routers` saves a read for a caller that has listed them. */
export async function packageBehind(estate: Estate, connection: Connection, routers?: readonly Router[]) {
  const uuid = routerEnd(connection)?.uuid;
  if (!uuid) return undefined;
  if (routers) {
    const code = routers.find((each) => each.uuid === uuid)?.packageCode;
    return code ? packageOf(estate, code) : undefined;
  }
  // The whole list, since asking for one package would have to wait for the router.
  const [router, packages] = await Promise.all([estate.get(ROUTERS, uuid), allPackages(estate)]);
  return packages.find(({ code }) => code === router.packageCode);
}

export const allowsResizing = ({ profile }: BandwidthLimits) => profile?.allowsBandwidthUpgrade !== false;

export const profileOffers = ({ profile }: BandwidthLimits, mbps: number) => !profile || offersBandwidth(profile, mbps);

export const packageAllows = ({ routerPackage }: BandwidthLimits, mbps: number) =>
  mbps <= (routerPackage?.maxConnectionMbps ?? Infinity);

/** The smallest size on offer of at least `leastMbps`. The sizes that the provider lists come before Equinix's tiers. */
export function smallestOffered(limits: BandwidthLimits, leastMbps: number): number | undefined {
  const listed = limits.profile?.supportedBandwidthsMbps.toSorted((a, b) => a - b) ?? [];
  return [...listed, ...TIERS_MBPS].find((mbps) => mbps >= leastMbps && profileOffers(limits, mbps));
}
