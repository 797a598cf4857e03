import * as z from "zod";
import { wasNeverProvisioned } from "../../fabric/status.ts";
import { type Price, times, totalsOf } from "../../pricing/price.ts";
import { type Product, productKey, unknownProduct } from "../../pricing/product.ts";
import { badArgument } from "../../query/columns.ts";
import type { Item } from "../../query/item.ts";
import type { Connection, End } from "../../resources/connections/model.ts";
import { type PricedEnd, productOfConnection } from "../../resources/connections/price.ts";
import { portProduct } from "../../resources/ports/price.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import { groupBy } from "../../util/lists.ts";
import { estatePrices } from "../estate-prices.ts";
import { type Finding, named, tally } from "../findings.ts";
import { defineInsight, type InsightServices, SCOPE } from "../insight-tool.ts";
import { type Inventory, type ResourceLists, type Scope, scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { ESTIMATE_NOTE, QUOTE, quotePrice } from "../quote.ts";

const COST_GROUPS = ["project", "metro", "type"] as const;

const LARGEST = 10;
const MOST_GROUPS = 100;

// Rough sizes that only decide which prices are asked for first. Prices grow far more slowly than bandwidth does.
const weightOf = (mbps = 0) => Math.sqrt(mbps);
const REMOTE_FACTOR = 3;
const ROUTER_WEIGHT = weightOf(100_000);

interface Line {
  item: Item;
  metro?: string;
  /** Absent for what the account does not pay for. */
  product?: Product;
  /** How many of the product it is, if several. */
  count?: number;
  weight?: number;
  label?: "paid_by_other_party" | "never_provisioned";
}

function endDetailsFrom({ ports = [], networks = [] }: ResourceLists) {
  const buyouts = new Map(
    ports.map(({ uuid, buyout, packageCode }) => [uuid, buyout ?? packageCode?.startsWith("UNLIMITED")]),
  );
  const scopes = new Map(networks.map(({ uuid, scope }) => [uuid, scope]));
  return ({ uuid = "" }: End): PricedEnd => ({ buyout: buyouts.get(uuid), networkScope: scopes.get(uuid) });
}

function linesOf({ all, scoped }: Inventory): Line[] {
  const known = endDetailsFrom(all);
  const ofConnection = (item: Connection): Line => {
    if (item.direction === "INCOMING") return { item, label: "paid_by_other_party" };
    const weight = weightOf(item.bandwidthMbps) * (item.a.metro === item.z.metro ? 1 : REMOTE_FACTOR);
    return { item, metro: item.a.metro, product: productOfConnection(item, known), weight };
  };
  const lines: Line[] = [
    ...scoped.connections.map(ofConnection),
    ...(scoped.ports ?? []).map((item) => {
      // A LAG is priced by its members.
      const { metro, physicalPortMbps, physicalPortCount: members = 1 } = item;
      const [count, bandwidthMbps] = members > 1 ? [members, physicalPortMbps] : [1, item.bandwidthMbps];
      const product = bandwidthMbps ? portProduct({ ...item, bandwidthMbps }) : unknownProduct("bandwidth");
      return { item, metro, count, product, weight: count * weightOf(bandwidthMbps) };
    }),
    ...(scoped.routers ?? []).map((item) => {
      const { metro, packageCode, termMonths } = item;
      const product =
        metro && packageCode ? routerProduct({ metro, packageCode, termMonths }) : unknownProduct("package or metro");
      return { item, metro, product, weight: ROUTER_WEIGHT };
    }),
  ];
  // Billing starts when Equinix's side is provisioned, without waiting for the provider.
  return lines.map((line) =>
    wasNeverProvisioned(line.item.status) ? { item: line.item, label: "never_provisioned" } : line,
  );
}

interface Billed extends Line {
  product: Product;
  /** Absent while its price search has not ended. */
  price?: Price;
}

function findingsOf({ item, product, price }: Billed): Finding[] {
  const findings: Finding[] = [];
  if (price?.priced === false) {
    const evidence = { product: product.basis, reason: price.note };
    findings.push({
      severity: "warning",
      kind: "unpriced",
      about: item,
      evidence,
      next: "It is in no total. A rate card can price it.",
    });
  }
  if (product.termMonths > 1) {
    const [weight, currency] = price?.priced ? [price.monthly_recurring, price.currency] : [];
    const evidence = {
      term_months: product.termMonths,
      ordered: item.changeLog.createdAt?.slice(0, 10),
      monthly_recurring: weight,
      currency,
    };
    findings.push({ severity: "info", kind: "term_commitment", about: item, weight, evidence });
  }
  return findings;
}

/** Currencies are never compared, so each has its own largest items. */
function largestOf(billed: Billed[]) {
  const priced = billed.flatMap(({ item, price }) => (price?.priced ? [{ item, price }] : []));
  const currencies = [...groupBy(priced, ({ price }) => price.currency).values()];
  return currencies.flatMap((lines) =>
    lines
      .sort((a, b) => b.price.monthly_recurring - a.price.monthly_recurring)
      .slice(0, Math.ceil(LARGEST / currencies.length))
      .map(({ item, price: { basis, monthly_recurring, currency } }) => ({
        ...named(item),
        basis,
        monthly_recurring,
        currency,
      })),
  );
}

const lacksPrice = ({ price }: Billed) => !price?.priced;

/** Free items alone make a total of 0, which would read as "costs nothing" while other prices are missing. */
function totalsFor(billed: Billed[], isComplete = !billed.some(lacksPrice)) {
  const totals = totalsOf(billed.flatMap(({ price }) => price ?? []));
  return totals.filter(({ monthly_recurring }) => isComplete || monthly_recurring !== 0);
}

function sourceOf({ price }: Billed): string {
  if (!price) return "not_priced_yet";
  return price.priced ? `priced_${price.price_source}` : "unpriced";
}

type Question = Scope & { group_by?: (typeof COST_GROUPS)[number] };

async function estimateCost(job: Job, { group_by = "project", ...scope }: Question, services: InsightServices) {
  const [inventory, projects] = await Promise.all([
    takeInventory(job, scope, { lists: ["ports", "routers", "networks"] }),
    group_by === "project" ? job.attempt("project names", job.estate.all(PROJECTS)) : undefined,
  ]);
  const lines = linesOf(inventory);
  const toPrice = lines.flatMap(({ product, weight = 0, ...line }) => (product ? { ...line, product, weight } : []));
  const { prices, keptSince } = await estatePrices(job, toPrice, services);
  const billed = toPrice.map((line): Billed => {
    const price = prices.get(productKey(line.product));
    return { ...line, price: price && times(line.count ?? 1, price) };
  });
  const isComplete = !billed.some(lacksPrice) && Boolean(inventory.all.ports && inventory.all.routers);
  job.note(
    `${ESTIMATE_NOTE} Only connections, ports and Cloud Routers are counted. non_recurring was due when they were ordered.`,
  );

  const keyOf = ({ item, metro }: Line) => ({ project: item.projectId, metro, type: item.type })[group_by] ?? "unknown";
  const groups = [...groupBy(billed, keyOf)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([key, members]) => ({
      [group_by]: key,
      name: projects?.find(({ uuid }) => uuid === key)?.name,
      items: members.length,
      unpriced: members.filter(lacksPrice).length || undefined,
      totals: totalsFor(members),
    }));
  const head = {
    partial: !isComplete || undefined,
    scope: scopeShown(inventory),
    totals: totalsFor(billed, isComplete),
    totals_are_complete: isComplete,
    prices_as_of: keptSince && new Date(keptSince).toISOString(),
    counts: { items: tally([...billed.map(sourceOf), ...lines.flatMap(({ label }) => label ?? [])]) },
    groups: groups.slice(0, MOST_GROUPS),
    smaller_groups_left_out: groups.length > MOST_GROUPS ? groups.length - MOST_GROUPS : undefined,
    largest: largestOf(billed),
    next_step: "For what could be cut, fabric_check_capacity with since 30d lists idle links.",
  };
  return job.report(head, billed.flatMap(findingsOf));
}

export default defineInsight({
  name: "fabric_estimate_cost",
  title: "Estimate cost",
  description: "Monthly cost of the estate, or a quote for something new.",
  input: { ...SCOPE, group_by: z.enum(COST_GROUPS).optional(), quote: QUOTE.optional() },
  published: {
    quote: z
      .looseObject({})
      .optional()
      .describe(
        "{metro,bandwidth_mbps,z_metro?,from?:port|router|device,to?:provider|port|device,term_months?}, {metro,router_package} or {ibx,port_mbps}",
      ),
  },
  isAboutOne: ({ quote, resource }) => Boolean(quote ?? resource),
  async run(job, { quote, ...question }, services) {
    if (quote && Object.keys(question).length) throw badArgument("Give quote alone, with its metro inside it.");
    return quote ? quotePrice(job, quote, await services.pricing()) : estimateCost(job, question, services);
  },
});
