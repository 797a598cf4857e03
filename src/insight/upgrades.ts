import { readinessOf } from "../fabric/status.ts";
import type { ResourceLists } from "../network/inventory.ts";
import { readResizeLimits, smallestUpgrade } from "../network/resizing.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { Finding } from "./findings.ts";
import type { Job } from "./job.ts";
import { resize, upgradeService } from "./suggestions.ts";

type Advice = Pick<Finding, "next" | "propose">;

/** How the legs in service can each come to have `neededMbps`, or what is in the way. */
export async function upgradeFor(
  job: Job,
  legs: Connection[],
  neededMbps: number,
  all: ResourceLists,
): Promise<Advice> {
  if (legs.some((leg) => readinessOf(leg) !== "settled")) return { next: "A change to it is already under way." };
  const small = legs.filter(({ bandwidthMbps = 0 }) => bandwidthMbps < neededMbps);
  const [first] = small;
  const limits =
    first && (await job.attempt("bandwidth limits", readResizeLimits(job.estate, small, all.routers ?? []), first));
  if (!limits) return { next: "Raise its bandwidth." };
  const upgrade = smallestUpgrade(limits, neededMbps, all.ports ?? []);
  if ("obstacle" in upgrade) return { next: upgrade.obstacle };
  const { mbps } = upgrade;
  // The recipe gives every leg the same size, and must not move one that is large enough.
  return legs.every((leg) => small.includes(leg) || leg.bandwidthMbps === mbps)
    ? { next: `Raise ${small.length > 1 ? "every leg" : "it"} to ${mbps} Mbps.`, propose: upgradeService(first, mbps) }
    : { next: `Raise the smaller leg to ${mbps} Mbps.`, propose: resize(first, mbps) };
}
