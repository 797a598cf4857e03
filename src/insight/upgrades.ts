import { endsOf } from "../network/links.ts";
import {
  allowsResizing,
  packageAllows,
  packageBehind,
  profileBehind,
  smallestOffered,
} from "../resources/connections/bandwidth.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { Finding } from "./findings.ts";
import type { ResourceLists } from "./inventory.ts";
import type { Job } from "./job.ts";
import { resize } from "./suggestions.ts";

type Advice = Pick<Finding, "next" | "propose">;

/** The smallest size of at least `neededMbps` that the provider, the router and the ports allow, or what is in the way. */
export async function upgradeFor(
  job: Job,
  connection: Connection,
  neededMbps: number,
  all: ResourceLists,
): Promise<Advice> {
  const { bandwidthMbps = 0 } = connection;
  if (connection.change?.pending) return { next: "A change to it is already under way." };
  const reading = Promise.all([
    profileBehind(job.estate, connection),
    packageBehind(job.estate, connection, all.routers ?? []),
  ]).then(([profile, routerPackage]) => ({ profile, routerPackage }));
  const limits = await job.attempt("bandwidth limits", reading, connection);
  if (!limits) return { next: "Raise its bandwidth." };
  if (!allowsResizing(limits)) return { next: "The provider allows no resizing. Order a larger connection." };

  const size = smallestOffered(limits, Math.max(neededMbps, bandwidthMbps + 1));
  if (size === undefined) return { next: "No size on offer is large enough. Add a connection." };
  if (!packageAllows(limits, size))
    return { next: `It needs ${size} Mbps, more than its router's package allows. Upgrade that first.` };
  const ports = endsOf(connection).flatMap(({ portUuid }) => all.ports?.find(({ uuid }) => uuid === portUuid) ?? []);
  if (ports.some(({ availableMbps }) => availableMbps !== undefined && availableMbps < size - bandwidthMbps)) {
    return { next: `It needs ${size} Mbps, and its port has no room for that.` };
  }
  return { next: `Raise it to ${size} Mbps.`, propose: resize(connection, size) };
}
