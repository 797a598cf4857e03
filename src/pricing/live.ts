import { callTo } from "../fabric/call.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asList, asNumber, asText, type ReplyTo } from "../fabric/reply.ts";
import { Failure } from "../util/failure.ts";
import { at, rowsOf } from "../util/json.ts";
import { chunks, groupBy, type NonEmpty } from "../util/lists.ts";
import { splitPath } from "../util/paths.ts";
import { type Price, type Priced, sumOf, unpriced } from "./price.ts";
import type { Product } from "./product.ts";

/** Several of Fabric's filter schemas allow no more values than this. */
const MOST_VALUES = 8;

/** What Fabric said of a product, which can be that it has no price, or why it said nothing. */
export type LiveAnswer = Price | Failure;

export const TOO_LITTLE_KNOWN = unpriced("Too little is known about it to search Fabric's prices.");

function filtersOf({ search, termMonths }: Product) {
  return Object.entries({ ...search, "/termLength": termMonths > 1 ? termMonths : undefined })
    .filter(([, value]) => value !== undefined)
    .map(([property, value]) => ({ property, value: String(value), takesSeveral: Array.isArray(value) }));
}

/** Products that differ only in their bandwidth or package share one search. */
export function batchesOf(products: Product[]): NonEmpty<Product>[] {
  const shared = (product: Product) => JSON.stringify(filtersOf(product).filter((filter) => !filter.takesSeveral));
  return [...groupBy(products, shared).values()].flatMap((alike) => chunks(alike, MOST_VALUES) as NonEmpty<Product>[]);
}

/** A row repeats the filters that it answers. One that names no bandwidth or package only answers a search for one. */
function isAbout(row: Reply.Price, product: Product, isOneOfSeveral: boolean): boolean {
  // A row with no term applies to any.
  if ((asNumber(row.termLength) ?? product.termMonths) !== product.termMonths) return false;
  return filtersOf(product).every(({ property, value, takesSeveral }) => {
    // The account is whose price list is asked, and no part of the product.
    if (property === "/account/accountNumber") return true;
    const repeated = String(at(row, ...splitPath(property)) ?? "");
    return repeated ? repeated.toLowerCase() === value.toLowerCase() : !(takesSeveral && isOneOfSeveral);
  });
}

function charge(row: Reply.Price, type: string): number | null {
  const amounts = asList(row.charges).flatMap((entry) => (entry.type === type ? (asNumber(entry.price) ?? []) : []));
  return amounts.length ? sumOf(amounts) : null;
}

function priceIn(rows: Reply.Price[], { basis }: Product): Price {
  const quotes = rows.flatMap((row): Priced[] => {
    const [monthly_recurring, non_recurring] = [charge(row, "MONTHLY_RECURRING"), charge(row, "NON_RECURRING")];
    const currency = asText(row.currency);
    if (monthly_recurring === null || !currency) return [];
    return [{ priced: true, monthly_recurring, non_recurring, currency, price_source: "live", basis }];
  });
  const [highest, ...others] = quotes.sort((a, b) => b.monthly_recurring - a.monthly_recurring);
  if (!highest) return unpriced("Fabric lists no price for it.");
  if (others.some((quote) => quote.currency !== highest.currency))
    return unpriced("Fabric lists prices in several currencies for it.");
  const disagree = others.some((quote) => quote.monthly_recurring !== highest.monthly_recurring);
  return disagree ? { ...highest, note: `Fabric lists ${quotes.length} prices for it; this is the highest.` } : highest;
}

async function search(reader: Pick<Reader, "read">, batch: NonEmpty<Product>, signal: AbortSignal) {
  const and = [...groupBy(batch.flatMap(filtersOf), ({ property }) => property)].map(([property, filters]) => ({
    property,
    operator: filters[0].takesSeveral ? ("IN" as const) : ("=" as const),
    values: [...new Set(filters.map(({ value }) => value))],
  }));
  try {
    const call = callTo("searchPrices", { body: { filter: { and } } });
    const reply = (await reader.read(call, signal)) as ReplyTo<"searchPrices"> | undefined;
    const [rows, total] = [rowsOf(reply), asNumber(reply?.pagination?.total)];
    if (rows.length || Array.isArray(reply?.data) || total === 0) return { rows, isCut: (total ?? 0) > rows.length };
    return new Failure("fabric_unavailable", "Fabric answered the price search with no list of prices.");
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

export async function livePrice(reader: Pick<Reader, "read">, product: Product, signal: AbortSignal) {
  if (!product.search) return TOO_LITTLE_KNOWN;
  const found = await search(reader, [product], signal);
  if (found instanceof Failure) return found;
  const rows = found.rows.filter((row) => isAbout(row, product, false));
  return priceIn(rows, product);
}

/**
 * The prices of one of `batchesOf`. A product that the shared search leaves without a price is asked about alone: one
 * odd bandwidth can make Fabric refuse them all, and the search has no second page.
 */
export async function livePrices(reader: Pick<Reader, "read">, batch: NonEmpty<Product>, signal: AbortSignal) {
  const found = batch.length > 1 ? await search(reader, batch, signal) : undefined;
  async function answerFor(product: Product): Promise<LiveAnswer> {
    if (found instanceof Failure) return found.code === "fabric_refused" ? livePrice(reader, product, signal) : found;
    const rows = found && !found.isCut ? found.rows.filter((row) => isAbout(row, product, true)) : [];
    const price = priceIn(rows, product);
    return price.priced ? price : livePrice(reader, product, signal);
  }
  return Promise.all(batch.map(async (product) => ({ product, answer: await answerFor(product) })));
}
