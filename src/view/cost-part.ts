import { lacksPrice, priceInventory, totalsFor } from "../insight/cost/estimate.ts";
import { ESTIMATE_NOTE, type PricedLine, weightOfAmount } from "../insight/cost/lines.ts";
import type { InsightServices } from "../insight/insight-tool.ts";
import { takeInventory } from "../insight/inventory.ts";
import type { Job } from "../insight/job.ts";
import { projectNamer } from "../insight/projects.ts";
import type { Scope } from "../network/inventory.ts";
import { groupBy } from "../util/lists.ts";
import { sum } from "../util/numbers.ts";
import { LIMITS, leftOut, type PartCutter } from "./bounds.ts";
import type { CostPart, ViewCost } from "./data.ts";

function costOf(lines: PricedLine[], hasEveryItem: boolean): ViewCost {
  const unpriced = lines.filter(lacksPrice).length;
  const isComplete = hasEveryItem && unpriced === 0;
  const totals = totalsFor(lines, isComplete)
    .map(({ currency, monthly_recurring: monthly }) => ({ currency, monthly }))
    .sort((a, b) => a.currency.localeCompare(b.currency));
  return { totals, items: lines.length, unpriced, isComplete };
}

const weightOf = (lines: PricedLine[]) => sum(lines.map(({ price }) => weightOfAmount(price)));

export async function readCost(job: Job, scope: Scope, services: InsightServices): Promise<PartCutter<CostPart>> {
  const inventory = await takeInventory(job, scope, { lists: ["ports", "routers", "networks"] });
  const [{ billed, hasEveryItem, pricesAsOf }, projectOf] = await Promise.all([
    priceInventory(job, inventory, services),
    projectNamer(job),
  ]);
  const projects = [...groupBy(billed, ({ item }) => item.projectId ?? "").values()]
    .sort((a, b) => weightOf(b) - weightOf(a))
    .map((lines) => ({ project: projectOf(lines[0].item), ...costOf(lines, hasEveryItem) }));
  const prices = billed.flatMap(({ item, price }) =>
    price?.priced ? { id: item.uuid, currency: price.currency, monthly: price.monthly_recurring } : [],
  );
  const age = pricesAsOf ? ` The oldest price was read on ${pricesAsOf.slice(0, 10)}.` : "";
  const note = `${ESTIMATE_NOTE} Only connections, ports and Cloud Routers are counted.${age}`;
  return (share) => {
    const kept = projects.slice(0, LIMITS.projects * share);
    const keptPrices = prices.slice(0, (LIMITS.connections + LIMITS.unconnected) * share);
    return {
      part: { ...costOf(billed, hasEveryItem), projects: kept, prices: keptPrices, note },
      gaps: [...leftOut("projects", projects, kept), ...leftOut("single prices", prices, keptPrices)],
    };
  };
}
