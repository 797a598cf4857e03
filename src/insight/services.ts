import { mayBeInService } from "../fabric/status.ts";
import type { Inventory } from "../network/inventory.ts";
import { statusOf } from "../network/leg-status.ts";
import { servicesOf } from "../network/links.ts";
import { NetworkReader } from "../network/reader.ts";
import type { Leg, NetworkState } from "../network/state.ts";
import { named } from "./findings.ts";
import type { Job } from "./job.ts";
import { largestFirst } from "./telemetry.ts";

/** The services in scope that have a leg in service, and a reader that knows what the inventory has listed. */
export function servicesInScope(job: Job, { all, covers }: Inventory) {
  const services = servicesOf(largestFirst(all.connections));
  const reader = new NetworkReader(job.estate, job.now, (what, reading, subject) =>
    job.attempt(what, reading, subject),
  );
  reader.know(services.values(), all.ports);
  return { reader, services: [...services].filter(([, legs]) => legs.some(covers) && legs.some(mayBeInService)) };
}

export const legShown = (network: NetworkState, leg: Leg) => ({
  ...named(leg.connection),
  bandwidth_mbps: leg.connection.bandwidthMbps,
  cause: statusOf(network, leg).cause,
});
