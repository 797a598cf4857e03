// Which size a service needs, and whether its provider, routers and ports allow it.
import type { Estate } from "../query/estate.ts";
import {
  allowsResizing,
  packageAllows,
  packageBehind,
  profileBehind,
  smallestOffered,
} from "../resources/connections/bandwidth.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { Port } from "../resources/ports/model.ts";
import type { Router } from "../resources/routers/model.ts";
import { sum } from "../util/numbers.ts";
import { endsOf } from "./links.ts";
import { failoverOf, HOT_SHARE, type Usage } from "./traffic.ts";

/** What the legs carry together at p95, and the least that one leg must have to carry that without running hot. */
export function loadOnOneLeg(usages: Usage[]) {
  const { loadMbps } = failoverOf(usages.map((usage) => ({ usage, capacityMbps: 0 })));
  return { loadMbps, neededMbps: loadMbps / HOT_SHARE };
}

/** `routers` saves a read for a caller that has listed them. */
export function readResizeLimits(estate: Estate, legs: Connection[], routers?: readonly Router[]) {
  const read = async (leg: Connection) => {
    const [profile, routerPackage] = await Promise.all([
      profileBehind(estate, leg),
      packageBehind(estate, leg, routers),
    ]);
    return { leg, profile, routerPackage };
  };
  return Promise.all(legs.map(read));
}

export type ResizeLimits = Awaited<ReturnType<typeof readResizeLimits>>;

/** The smallest size of at least `neededMbps` that is on offer for every leg, or `Infinity`. */
export function smallestCommonSize(limits: Parameters<typeof smallestOffered>[0][], neededMbps: number): number {
  const mbps = Math.max(...limits.map((each) => smallestOffered(each, neededMbps) ?? Infinity));
  // One leg's provider may not offer the size that another's does.
  const isCommon =
    mbps === Infinity || mbps <= neededMbps || limits.every((each) => smallestOffered(each, mbps) === mbps);
  return isCommon ? mbps : smallestCommonSize(limits, mbps);
}

/** The smallest size of at least `neededMbps` that all these legs can grow to, or what is in the way. */
export function smallestUpgrade(
  limits: ResizeLimits,
  neededMbps: number,
  ports: readonly Port[],
): { mbps: number } | { obstacle: string } {
  if (!limits.every(allowsResizing)) return { obstacle: "The provider allows no resizing. Order a larger connection." };
  const mbps = smallestCommonSize(limits, neededMbps);
  if (mbps === Infinity) return { obstacle: "No size on offer is large enough. Add a connection." };
  if (!limits.every((each) => packageAllows(each, mbps)))
    return { obstacle: `It needs ${mbps} Mbps, more than its router's package allows. Upgrade that first.` };
  const growthOn = ({ uuid }: Port) =>
    sum(
      limits
        .filter(({ leg }) => endsOf(leg).some(({ portUuid }) => portUuid === uuid))
        .map(({ leg }) => mbps - (leg.bandwidthMbps ?? 0)),
    );
  const isTooFull = (port: Port) => growthOn(port) > Math.max(0, port.availableMbps ?? Infinity);
  return ports.some(isTooFull) ? { obstacle: `It needs ${mbps} Mbps, and its port has no room for that.` } : { mbps };
}
