import type { Reader } from "../fabric/client/reader.ts";
import { type JsonRecord, listAt, numberAt, rowsOf, textAt } from "../util/json.ts";
import { type Price, type Priced, sumOf, unpriced } from "./price.ts";
import type { Product } from "./products.ts";

// Fabric's examples send these two as lists.
const LIST_PROPERTIES = ["/connection/bandwidth", "/router/package/code"];
// What a row repeats of the search. A row about another product must not price this one.
const ECHOED = [
  ...LIST_PROPERTIES,
  "/type",
  "/connection/type",
  "/port/bandwidth",
  "/port/serviceCode",
  "/ipBlock/prefixLength",
];

function charge(row: JsonRecord, type: string): number | null {
  const amounts = listAt(row, "charges").flatMap((entry) =>
    textAt(entry, "type") === type ? (numberAt(entry, "price") ?? []) : [],
  );
  return amounts.length ? sumOf(amounts) : null;
}

function quoteIn(row: JsonRecord, product: Product): Priced[] {
  const monthly = charge(row, "MONTHLY_RECURRING");
  const currency = textAt(row, "currency");
  const differs = ECHOED.some((property) => {
    const [asked, echoed] = [product.search?.[property], textAt(row, ...property.split("/").slice(1))];
    return asked !== undefined && echoed !== undefined && echoed !== String(asked);
  });
  // A row with no term applies to any.
  const otherTerm = (numberAt(row, "termLength") ?? product.termMonths) !== product.termMonths;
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
      operator: LIST_PROPERTIES.includes(property) ? "IN" : "=",
      values: [String(value)],
    }));
  const reply = await reader.read({ operation: "searchPrices", body: { filter: { and } } }, signal);

  const quotes = rowsOf(reply).flatMap((row) => quoteIn(row, product));
  const [highest, ...others] = quotes.sort((a, b) => b.monthly_recurring - a.monthly_recurring);
  if (!highest) return unpriced("Fabric lists no price for it.");
  if (others.some((quote) => quote.currency !== highest.currency))
    return unpriced("Fabric lists prices in several currencies for it.");
  const disagree = others.some((quote) => quote.monthly_recurring !== highest.monthly_recurring);
  return disagree ? { ...highest, note: `Fabric lists ${quotes.length} prices for it; this is the highest.` } : highest;
}
