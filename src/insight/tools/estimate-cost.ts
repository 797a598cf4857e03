import * as z from "zod";
import { type Price, times, totalsOf } from "../../pricing/price.ts";
import type { PricingSettings } from "../../pricing/pricer.ts";
import { type Product, productKey, unknownProduct } from "../../pricing/product.ts";
import { badArgument } from "../../query/columns.ts";
import type { Item } from "../../query/item.ts";
import type { Connection, End } from "../../resources/connections/model.ts";
import { type PricedEnd, productOfConnection } from "../../resources/connections/price.ts";
import { portProduct } from "../../resources/ports/price.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import { groupBy } from "../../util/lists.ts";
import { type Finding, named, tally } from "../findings.ts";
import { cursor, defineInsight, SCOPE } from "../insight-tool.ts";
import { type Inventory, type ResourceLists, type Scope, scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { ESTIMATE_NOTE, pricerFor, QUOTE, quotePrice } from "../quote.ts";

const COST_GROUPS = ["project", "metro", "type"] as const;

const LARGEST = 10;
const MOST_GROUPS = 100;
// Billing starts when Equinix's side is provisioned, without waiting for the provider.
const NEVER_PROVISIONED = ["DRAFT", "FAILED", "NOT_PROVISIONED", "AUTO_APPROVAL_FAILED"];

interface Line {
  item: Item;
  metro?: string;
  /** Absent for what the account does not pay for. */
  product?: Product;
  /** How many of the product it is, if several. */
  count?: number;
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
  const ofConnection = (item: Connection): Line =>
    item.direction === "INCOMING"
      ? { item, label: "paid_by_other_party" }
      : { item, metro: item.a.metro, product: productOfConnection(item, known) };
  const lines: Line[] = [
    ...scoped.connections.map(ofConnection),
    ...(scoped.ports ?? []).map((item) => {
      // A LAG is priced by its members.
      const { metro, physicalPortMbps, physicalPortCount: members = 1 } = item;
      const [count, bandwidthMbps] = members > 1 ? [members, physicalPortMbps] : [1, item.bandwidthMbps];
      return {
        item,
        metro,
        count,
        product: bandwidthMbps ? portProduct({ ...item, bandwidthMbps }) : unknownProduct("bandwidth"),
      };
    }),
    ...(scoped.routers ?? []).map((item) => {
      const { metro, packageCode, termMonths } = item;
      const product =
        metro && packageCode ? routerProduct({ metro, packageCode, termMonths }) : unknownProduct("package or metro");
      return { item, metro, product };
    }),
  ];
  return lines.map((line) =>
    NEVER_PROVISIONED.includes(line.item.status ?? "") ? { item: line.item, label: "never_provisioned" } : line,
  );
}

interface Billed extends Line {
  product: Product;
  price: Price;
}

function findingsOf({ item, product, price }: Billed): Finding[] {
  const findings: Finding[] = [];
  if (!price.priced) {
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
    const [weight, currency] = price.priced ? [price.monthly_recurring, price.currency] : [];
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
  const priced = billed.flatMap(({ item, price }) => (price.priced ? [{ item, price }] : []));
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

/** Items of the same product share a price search, so each product is one unit of work. */
async function priceLines(job: Job, lines: Line[], settings: PricingSettings): Promise<Billed[]> {
  const pricer = pricerFor(job, settings);
  const products = groupBy(
    lines.flatMap(({ product, ...line }) => (product ? { ...line, product } : [])),
    ({ product }) => productKey(product),
  );
  const priced = await job.sweep(products, async (alike) => ({
    billed: await Promise.all(
      alike.map(async (line) => ({ ...line, price: times(line.count ?? 1, await pricer.price(line.product)) })),
    ),
    isLate: pricer.outOfTime,
  }));
  if (priced.some(({ isLate }) => isLate))
    job.note("Time for prices ran out. Those found are kept for 5 minutes, so a second call can get further.");
  return priced.flatMap(({ billed }) => billed);
}

type Question = Scope & { group_by?: (typeof COST_GROUPS)[number] };

async function estimateCost(job: Job, { group_by = "project", ...scope }: Question, settings: PricingSettings) {
  const [inventory, projects] = await Promise.all([
    takeInventory(job, scope, { lists: ["ports", "routers", "networks"] }),
    group_by === "project" ? job.attempt("project names", job.estate.all(PROJECTS)) : undefined,
  ]);
  const lines = linesOf(inventory);
  const billed = await priceLines(job, lines, settings);
  const isPriced = job.isWhole && billed.every(({ price }) => price.priced);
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
      unpriced: members.filter(({ price }) => !price.priced).length || undefined,
      totals: totalsOf(members.map(({ price }) => price)),
    }));
  const head = {
    scope: scopeShown(inventory),
    totals: totalsOf(billed.map(({ price }) => price)),
    totals_are_complete: isPriced && Boolean(inventory.all.ports && inventory.all.routers),
    counts: {
      items: tally([
        ...billed.map(({ price }) => (price.priced ? `priced_${price.price_source}` : "unpriced")),
        ...(job.isFirstPart ? lines.flatMap(({ label }) => label ?? []) : []),
      ]),
    },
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
  input: { ...SCOPE, group_by: z.enum(COST_GROUPS).optional(), quote: QUOTE.optional(), cursor },
  published: {
    quote: z
      .looseObject({})
      .optional()
      .describe(
        "{metro,bandwidth_mbps,z_metro?,from?:port|router|device,to?:provider|port|device,term_months?}, {metro,router_package} or {ibx,port_mbps}",
      ),
  },
  async run(job, { quote, ...question }, { pricing }) {
    if (quote && Object.keys(question).length) throw badArgument("Give quote alone, with its metro inside it.");
    const settings = await pricing();
    return quote ? quotePrice(job, quote, settings) : estimateCost(job, question, settings);
  },
});
