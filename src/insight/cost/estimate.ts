import type { Inventory, Scope } from "../../network/inventory.ts";
import { totalsOf } from "../../pricing/price.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { groupBy } from "../../util/lists.ts";
import { type Finding, type Named, tally } from "../findings.ts";
import type { InsightServices } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { rowNamer } from "../projects.ts";
import { savingFinding, savingsOf } from "./cut.ts";
import { estatePrices } from "./estate-prices.ts";
import { itemFindings } from "./items.ts";
import { ESTIMATE_NOTE, linesOf, monthlyShown, type PricedLine, priceOf, weightOfAmount } from "./lines.ts";
import { endsSoon, termEnding, termFinding } from "./terms.ts";
import { unusedCuts } from "./unused.ts";

export const COST_GROUPS = ["project", "metro", "type", "item"] as const;
type Grouping = (typeof COST_GROUPS)[number];

const LARGEST = 10;
const MOST_GROUPS = 100;

function findingsOf(job: Job, line: PricedLine): Finding[] {
  const { item, product, price } = line;
  const findings: Finding[] = [];
  if (price?.priced === false) {
    const evidence = { product: product.basis, reason: price.note };
    const next = "It is in no total. A rate card can price it.";
    findings.push({ severity: "warning", kind: "unpriced", about: item, evidence, next });
  }
  if (product.termMonths > 1) {
    const evidence = {
      term_months: product.termMonths,
      ordered: item.changeLog.createdAt?.slice(0, 10),
      term_ending: termEnding(job, line),
      ...monthlyShown(price),
    };
    findings.push({ severity: "info", kind: "term_commitment", about: item, weight: weightOfAmount(price), evidence });
  }
  if (endsSoon(job, line)) findings.push(termFinding(job, line));
  return findings;
}

/** Currencies are never compared, so each has its own largest items. */
async function largestOf(job: Job, billed: PricedLine[]) {
  const row = await rowNamer(job);
  const priced = billed.flatMap(({ item, price }) => (price?.priced ? [{ item, price }] : []));
  const currencies = [...groupBy(priced, ({ price }) => price.currency).values()];
  return currencies.flatMap((lines) =>
    lines
      .sort((a, b) => b.price.monthly_recurring - a.price.monthly_recurring)
      .slice(0, Math.ceil(LARGEST / currencies.length))
      .map(({ item, price }) => ({ ...row(item), basis: price.basis, ...monthlyShown(price) })),
  );
}

export const lacksPrice = ({ price }: PricedLine) => !price?.priced;

/** Free items alone make a total of 0, which would read as "costs nothing" while other prices are missing. */
export function totalsFor(billed: PricedLine[], isComplete = !billed.some(lacksPrice)) {
  const totals = totalsOf(billed.flatMap(({ price }) => price ?? []));
  return totals.filter(({ monthly_recurring }) => isComplete || monthly_recurring !== 0);
}

function sourceOf({ price }: PricedLine): string {
  if (!price) return "not_priced_yet";
  return price.priced ? `priced_${price.price_source}` : "unpriced";
}

function groupsOf(billed: PricedLine[], by: Exclude<Grouping, "item">, most: number, projects: Named[] = []) {
  const keyOf = ({ item, metro }: PricedLine) => ({ project: item.projectId, metro, type: item.type })[by] ?? "unknown";
  const groups = [...groupBy(billed, keyOf)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([key, members]) => ({
      [by]: key,
      name: projects.find(({ uuid }) => uuid === key)?.name,
      items: members.length,
      unpriced: members.filter(lacksPrice).length || undefined,
      totals: totalsFor(members),
    }));
  return {
    groups: groups.slice(0, most),
    smaller_groups_left_out: groups.length > most ? groups.length - most : undefined,
  };
}

/** Everything in scope that the account pays for, with its price. */
export async function priceInventory(job: Job, inventory: Inventory, services: InsightServices) {
  const lines = linesOf(inventory);
  const { prices, pricesAsOf } = await estatePrices(job, lines.billed, services);
  const billed = lines.billed.map((line): PricedLine => ({ ...line, price: priceOf(prices, line) }));
  const hasEveryItem = Boolean(inventory.all.ports && inventory.all.routers);
  return { lines, prices, pricesAsOf, billed, hasEveryItem, isComplete: hasEveryItem && !billed.some(lacksPrice) };
}

/** What the estate costs. It reads no traffic, so its only savings are what has no connection at all. */
export async function estimateCost(job: Job, scope: Scope, grouping: Grouping, services: InsightServices) {
  const [inventory, projects] = await Promise.all([
    takeInventory(job, scope, { lists: ["ports", "routers", "networks"] }),
    grouping === "project" ? job.attempt("project names", job.estate.all(PROJECTS)) : undefined,
  ]);
  const { lines, prices, pricesAsOf, billed, isComplete } = await priceInventory(job, inventory, services);
  job.note(
    `${ESTIMATE_NOTE} Only connections, ports and Cloud Routers are counted. non_recurring was due when they were ordered.`,
  );
  const summary = {
    partial: !isComplete || undefined,
    scope: scopeShown(inventory),
    totals: totalsFor(billed, isComplete),
    totals_are_complete: isComplete,
    prices_as_of: pricesAsOf,
    counts: { items: tally([...billed.map(sourceOf), ...lines.unbilled.map(({ reason }) => reason)]) },
  };
  if (grouping === "item") return job.report(summary, itemFindings(job, billed, lines.unbilled));

  const head = {
    ...summary,
    ...groupsOf(billed, grouping, job.most(MOST_GROUPS), projects),
    largest: await largestOf(job, billed),
    next_step:
      'For the best savings, call again with show "savings". It adds idle and oversized links, router packages and terms.',
  };
  const unused = savingsOf(await unusedCuts(job, inventory, lines), prices).map(savingFinding);
  return job.report(head, [...billed.flatMap((line) => findingsOf(job, line)), ...unused]);
}
