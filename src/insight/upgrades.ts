import { endsOf, routerUuidOf } from "../network/links.ts";
import type { Connection } from "../resources/connections/model.ts";
import { packageOf } from "../resources/routers/search.ts";
import { SERVICE_PROFILES } from "../resources/service-profiles/search.ts";
import type { Finding } from "./findings.ts";
import type { Holdings } from "./inventory.ts";
import type { Job } from "./job.ts";
import { resize } from "./suggestions.ts";

/** The sizes that Equinix bills by. */
const TIERS_MBPS = [10, 50, 200, 500, 1000, 2000, 5000, 10_000, 25_000, 50_000];

async function routerLimit(job: Job, connection: Connection, { routers }: Holdings): Promise<number | undefined> {
  const code = routers?.find(({ uuid }) => uuid === routerUuidOf(connection))?.packageCode;
  return code ? (await packageOf(job.estate, code)).maxConnectionMbps : undefined;
}

type Advice = Pick<Finding, "next" | "propose">;

/** The smallest size of at least `neededMbps` that the provider, the router and the ports allow, or what is in the way. */
export async function upgradeFor(job: Job, connection: Connection, neededMbps: number, all: Holdings): Promise<Advice> {
  const { z, bandwidthMbps = 0 } = connection;
  if (connection.change?.pending) return { next: "A change to it is already under way." };
  const reading = Promise.all([
    z.kind === "profile" && z.uuid ? job.estate.get(SERVICE_PROFILES, z.uuid) : undefined,
    routerLimit(job, connection, all),
  ]);
  const limits = await job.attempt("bandwidth limits", reading, connection);
  if (!limits) return { next: "Raise its bandwidth." };
  const [profile, routerMost = Number.POSITIVE_INFINITY] = limits;
  if (profile?.allowsBandwidthUpgrade === false)
    return { next: "The provider allows no resizing. Order a larger connection." };

  const offered = profile?.supportedBandwidthsMbps.length ? profile.supportedBandwidthsMbps : TIERS_MBPS;
  const size = offered.toSorted((a, b) => a - b).find((mbps) => mbps >= neededMbps && mbps > bandwidthMbps);
  if (size === undefined) return { next: "No size on offer is large enough. Add a connection." };
  if (size > routerMost)
    return { next: `It needs ${size} Mbps, more than its router's package allows. Upgrade that first.` };
  const ports = endsOf(connection).flatMap(({ portUuid }) => all.ports?.find(({ uuid }) => uuid === portUuid) ?? []);
  if (ports.some(({ availableMbps }) => availableMbps !== undefined && availableMbps < size - bandwidthMbps)) {
    return { next: `It needs ${size} Mbps, and its port has no room for that.` };
  }
  return { next: `Raise it to ${size} Mbps.`, propose: resize(connection, size) };
}
