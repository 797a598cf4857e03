import { checkHealth } from "../health-check.ts";
import { defineInsight, SCOPE } from "../insight-tool.ts";
import { scopeShown } from "../inventory.ts";
import { nextWindowsShown } from "../maintenance-health.ts";

export default defineInsight({
  name: "fabric_check_health",
  title: "Check health",
  description:
    "BGP down or flapping, links down, stuck orders and whose move it is, routers at their route limit, expiring tokens, incidents.",
  input: SCOPE,
  async run(job, scope) {
    const { inventory, counts, windows, findings } = await checkHealth(job, scope);
    const head = { scope: scopeShown(inventory), counts, maintenance: nextWindowsShown(job, windows) };
    return job.report(head, findings);
  },
});
