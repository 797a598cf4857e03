import { metroOf } from "../../network/inventory.ts";
import { type Price, times, totalsOf } from "../../pricing/price.ts";
import { Pricer, type PricingSettings } from "../../pricing/pricer.ts";
import type { Product } from "../../pricing/product.ts";
import { badArgument } from "../../query/columns.ts";
import { distinct } from "../../query/resource.ts";
import { portProduct } from "../../resources/ports/price.ts";
import { PORTS } from "../../resources/ports/search.ts";
import { routerProduct } from "../../resources/routers/price.ts";
import { once } from "../../util/once.ts";
import type { Job } from "../job.ts";
import { ESTIMATE_NOTE } from "./lines.ts";
import { type Quoted, quoteConnection } from "./quote-connection.ts";
import type { Quote } from "./quote-input.ts";

/** The field that says what a quote is for, the one that says where, and the others that it can have. */
const SHAPES: Record<string, [place: keyof Quote, ...optional: (keyof Quote)[]]> = {
  bandwidth_mbps: ["metro", "z_metro", "from", "to", "provider", "near", "term_months", "count"],
  router_package: ["metro", "term_months", "count"],
  port_mbps: ["ibx", "count"],
};

function checkShape(quote: Quote, name: string): void {
  const fits = Object.entries(SHAPES).some(
    ([key, others]) =>
      key in quote && others[0] in quote && Object.keys(quote).every((field) => [key, ...others].includes(field)),
  );
  if (fits) return;
  throw badArgument(
    `${name} must describe one thing: a connection {metro, bandwidth_mbps, provider?, near?, z_metro?, from?, to?, term_months?}, ` +
      "a router {metro, router_package, term_months?} or a port {ibx, port_mbps}. Each can have a count.",
  );
}

async function productOfPort(job: Job, ibx: string, bandwidthMbps: number): Promise<Product> {
  // Port prices are by billing account.
  const accounts = distinct(...(await job.estate.all(PORTS)).map(({ accountNumber }) => accountNumber));
  if (accounts.length > 1) job.note("The price is that of the first of several billing accounts.");
  return portProduct({ bandwidthMbps, ibx, metro: ibx.slice(0, 2), accountNumber: accounts[0] });
}

async function quoteOne(job: Job, quote: Quote, pricer: () => Promise<Pricer>): Promise<Quoted> {
  const { metro = "", bandwidth_mbps, ibx = "", port_mbps, router_package = "", term_months, count = 1 } = quote;
  const priceOf = async (product: Product): Promise<Price> => times(count, await (await pricer()).price(product));
  if (bandwidth_mbps) return quoteConnection(job, { ...quote, metro, bandwidth_mbps }, priceOf);
  const product = port_mbps
    ? await productOfPort(job, ibx, port_mbps)
    : routerProduct({
        metro: (await metroOf(job, metro)) ?? metro,
        packageCode: router_package,
        termMonths: term_months,
      });
  return { basis: product.basis, price: await priceOf(product) };
}

const shown = ({ basis, price, details }: Quoted) => ({ basis, ...price, ...details });

/** The price of what has not been ordered. A list also gets its totals. */
export async function quotePrices(job: Job, asked: Quote | Quote[], settings: PricingSettings) {
  // Its time starts with the first search, and not with the look-up of names.
  const pricer = once(async () => new Pricer(job.surroundings.reader, settings, job.signal));
  job.note(ESTIMATE_NOTE);
  if (!Array.isArray(asked)) {
    checkShape(asked, "quote");
    return shown(await quoteOne(job, asked, pricer));
  }
  for (const [index, quote] of asked.entries()) checkShape(quote, `quote[${index}]`);
  const quotes = await Promise.all(asked.map((quote) => quoteOne(job, quote, pricer)));
  const isComplete = quotes.every(({ price }) => price.priced);
  const totals = totalsOf(quotes.map(({ price }) => price));
  return {
    partial: !isComplete || undefined,
    totals: totals.filter(({ monthly_recurring }) => isComplete || monthly_recurring !== 0),
    totals_are_complete: isComplete,
    quotes: quotes.map(shown),
  };
}
