import type { Scope } from "../network/inventory.ts";
import { examineHealth } from "./health.ts";
import { takeInventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import { readMaintenance } from "./maintenance.ts";
import { withCauses } from "./maintenance-health.ts";
import { checkRouteLimits } from "./route-limits.ts";

/** The whole health check: statuses, BGP, route limits, and Equinix's work that may account for an outage. */
export async function checkHealth(job: Job, scope: Scope) {
  const lists = ["ports", "routers", "networks", "service_tokens"] as const;
  const inventory = await takeInventory(job, scope, { lists, withNeighbours: true });
  const [{ findings, ...health }, limits, { windows }] = await Promise.all([
    examineHealth(job, inventory),
    checkRouteLimits(job, inventory),
    readMaintenance(job, inventory),
  ]);
  return { ...health, inventory, windows, findings: [...withCauses(findings, windows, inventory, job.now), ...limits] };
}
