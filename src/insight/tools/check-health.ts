import { examineHealth } from "../health.ts";
import { defineInsight, SCOPE } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import { readMaintenance } from "../maintenance.ts";
import { nextWindowsShown, withCauses } from "../maintenance-health.ts";
import { checkRouteLimits } from "../route-limits.ts";

export default defineInsight({
  name: "fabric_check_health",
  title: "Check health",
  description:
    "BGP down or flapping, links down, stuck orders and whose move it is, routers at their route limit, expiring tokens, incidents.",
  input: SCOPE,
  async run(job, scope) {
    const lists = ["ports", "routers", "networks", "service_tokens"] as const;
    const inventory = await takeInventory(job, scope, { lists, withNeighbours: true });
    const [{ counts, findings }, limits, { windows }] = await Promise.all([
      examineHealth(job, inventory),
      checkRouteLimits(job, inventory),
      readMaintenance(job, inventory),
    ]);
    const head = { scope: scopeShown(inventory), counts, maintenance: nextWindowsShown(job, windows) };
    return job.report(head, [...withCauses(findings, windows, inventory, job.now), ...limits]);
  },
});
