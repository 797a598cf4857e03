import { distinct } from "../../query/resource.ts";
import { isoWindow } from "../../query/time-window.ts";
import { examineCapacity } from "../capacity.ts";
import { type Named, tally } from "../findings.ts";
import { defineInsight, SCOPE, text } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import { rowNamer } from "../projects.ts";
import { largestFirst, usageShown, windowOf } from "../telemetry.ts";

const BUSIEST = 10;

export default defineInsight({
  name: "fabric_check_capacity",
  title: "Check capacity",
  description:
    "Hot, idle and unmeasured links and ports: p95, peak, drops, errors, and whether one leg could carry a pair.",
  input: { ...SCOPE, since: text.optional().describe("Default 7d") },
  async run(job, { since = "7d", ...scope }) {
    const window = { ...windowOf(job, since), name: since };
    const inventory = await takeInventory(job, scope, { lists: ["ports", "routers"], withNeighbours: true });
    const { scoped } = inventory;
    const { readings, findings, failovers } = await examineCapacity(job, inventory, window);
    const loads = new Map(readings.map(({ link, load }) => [link.uuid, load]));
    const loadsOf = (links: Named[]) => tally(links.map(({ uuid }) => loads.get(uuid) ?? "not_read_yet"));
    const row = await rowNamer(job);
    const busiest = readings
      .map(({ link, traffic }) => ({ ...row(link), ...usageShown(link, traffic) }))
      .filter(({ p95_percent }) => p95_percent !== undefined)
      .sort((a, b) => (b.p95_percent ?? 0) - (a.p95_percent ?? 0))
      .slice(0, BUSIEST);
    const head = {
      scope: scopeShown(inventory),
      window: { ...isoWindow(window), samples: distinct(...readings.map(({ traffic }) => traffic?.usage?.interval)) },
      counts: {
        connections: loadsOf(scoped.connections),
        ports: scoped.ports && loadsOf(largestFirst(scoped.ports)),
        pairs_on_one_leg: tally(failovers),
      },
      busiest,
    };
    return job.report(head, findings);
  },
});
