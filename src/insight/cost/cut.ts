import { differenceOf, type Price, sumOf } from "../../pricing/price.ts";
import type { Product } from "../../pricing/product.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import type { Finding } from "../findings.ts";
import type { Suggestion } from "../suggestions.ts";
import { type Line, priceOf, weightOfAmount } from "./lines.ts";

/** One way to pay less for a line, before it is priced. */
export interface Cut {
  line: Line;
  reason: "unused_port" | "unused_router" | "idle_link" | "oversized_link" | "oversized_router" | "longer_term";
  /** What it would be instead. Absent if it would be removed. */
  becomes?: Product;
  evidence: JsonRecord;
  catches: (string | false | undefined)[];
  next: string;
  propose?: Suggestion;
}

/** The products whose prices a cut needs. */
export const productsOf = ({ line, becomes }: Cut) => (becomes ? [line, { ...line, product: becomes }] : [line]);

/** The best cut of one line. The others exclude it or overlap with it, so they are in no total. */
export interface Saving {
  cut: Cut;
  before: Price;
  /** What is saved each month. */
  amount: Price;
  others: Saving[];
}

function savingOf(cut: Cut, prices: Map<string, Price>): Saving | [] {
  const [before, after] = [priceOf(prices, cut.line), cut.becomes && priceOf(prices, cut.line, cut.becomes)];
  if (!before || (cut.becomes && !after)) return [];
  const change = after && differenceOf(before, after);
  const amount = change?.priced ? { ...change, monthly_recurring: -change.monthly_recurring } : (change ?? before);
  // Waste is worth telling even with no price, but a term is only a saving if it is known to be cheaper.
  const isSaving = amount.priced ? amount.monthly_recurring > 0 : cut.reason !== "longer_term";
  return isSaving
    ? { cut, before, amount: amount.priced ? { ...amount, non_recurring: null } : amount, others: [] }
    : [];
}

/** At most one saving for each line. A cut whose prices have not arrived is left out. */
export function savingsOf(cuts: Cut[], prices: Map<string, Price>): Saving[] {
  const priced = cuts.flatMap((cut) => savingOf(cut, prices));
  return [...groupBy(priced, ({ cut }) => cut.line.item.uuid).values()].map((ways) => {
    const [best, ...others] = ways.sort((a, b) => weightOfAmount(b.amount) - weightOfAmount(a.amount));
    return { ...best, others };
  });
}

const monthlyOf = (price: Price) => (price.priced ? price.monthly_recurring : null);

export function savingFinding({ cut, before, amount, others }: Saving): Finding {
  const instead = others.filter((other) => other.cut.reason !== cut.reason);
  return {
    severity: "info",
    kind: "saving",
    about: cut.line.item,
    weight: weightOfAmount(amount),
    evidence: {
      reason: cut.reason,
      monthly_saving: monthlyOf(amount),
      ...(amount.priced ? { currency: amount.currency } : { unpriced: amount.note }),
      monthly_now: cut.becomes && monthlyOf(before),
      ...cut.evidence,
      catch: cut.catches.filter(Boolean).join(" "),
      instead: instead.length
        ? Object.fromEntries(instead.toReversed().map((other) => [other.cut.reason, monthlyOf(other.amount)]))
        : undefined,
    },
    next: cut.next,
    propose: cut.propose,
  };
}

/** What the savings come to in each currency. */
export function totalSaved(savings: Saving[]) {
  const amounts = savings.flatMap(({ amount }) => (amount.priced ? amount : []));
  return [...groupBy(amounts, ({ currency }) => currency)].map(([currency, alike]) => ({
    currency,
    monthly_saving: sumOf(alike.map(({ monthly_recurring }) => monthly_recurring)),
  }));
}
