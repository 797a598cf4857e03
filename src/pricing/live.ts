import { callTo } from "../fabric/call.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asList, asNumber, asText } from "../fabric/reply.ts";
import { at, rowsOf } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import { type Price, type Priced, sumOf, unpriced } from "./price.ts";
import type { Product } from "./product.ts";

function charge(row: Reply.Price, type: string): number | null {
  const amounts = asList(row.charges).flatMap((entry) => (entry.type === type ? (asNumber(entry.price) ?? []) : []));
  return amounts.length ? sumOf(amounts) : null;
}

function quoteIn(row: Reply.Price, product: Product): Priced[] {
  const monthly = charge(row, "MONTHLY_RECURRING");
  const currency = asText(row.currency);
  const differs = ["/type" as const, ...(product.echoed ?? [])].some((property) => {
    const [asked, echoed] = [product.search?.[property], asText(at(row, ...splitPath(property)) as Reply.Scalar)];
    return asked !== undefined && echoed !== undefined && echoed !== String(asked);
  });
  // A row with no term applies to any.
  const otherTerm = (asNumber(row.termLength) ?? product.termMonths) !== product.termMonths;
  if (monthly === null || !currency || differs || otherTerm) return [];
  const non_recurring = charge(row, "NON_RECURRING");
  return [
    { priced: true, monthly_recurring: monthly, non_recurring, currency, price_source: "live", basis: product.basis },
  ];
}

export async function livePrice(reader: Pick<Reader, "read">, product: Product, signal: AbortSignal): Promise<Price> {
  if (!product.search) return unpriced("Too little is known about it to search Fabric's prices.");
  const filters = { ...product.search, "/termLength": product.termMonths > 1 ? product.termMonths : undefined };
  const and = Object.entries(filters)
    .filter(([, value]) => value !== undefined)
    .map(([property, value]) => ({
      property,
      operator: Array.isArray(value) ? ("IN" as const) : ("=" as const),
      values: [String(value)],
    }));
  const reply = await reader.read(callTo("searchPrices", { body: { filter: { and } } }), signal);

  const quotes = rowsOf(reply).flatMap((row) => quoteIn(row, product));
  const [highest, ...others] = quotes.sort((a, b) => b.monthly_recurring - a.monthly_recurring);
  if (!highest) return unpriced("Fabric lists no price for it.");
  if (others.some((quote) => quote.currency !== highest.currency))
    return unpriced("Fabric lists prices in several currencies for it.");
  const disagree = others.some((quote) => quote.monthly_recurring !== highest.monthly_recurring);
  return disagree ? { ...highest, note: `Fabric lists ${quotes.length} prices for it; this is the highest.` } : highest;
}
