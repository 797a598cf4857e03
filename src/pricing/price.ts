import Big from "big.js";
import { groupBy } from "../util/lists.ts";

export interface Priced {
  priced: true;
  /** For an update, what the change adds to the bill. Negative for a saving. */
  monthly_recurring: number;
  /** `null` when the source quotes no one-off charge, which is not the same as 0. */
  non_recurring: number | null;
  currency: string;
  price_source: "live" | "rate_card";
  basis: string;
  monthly_before?: number;
  monthly_after?: number;
  note?: string;
}

export type Price = Priced | { priced: false; note: string };

export const unpriced = (note: string): Price => ({ priced: false, note });

export const sumOf = (amounts: number[]) => amounts.reduce((sum, amount) => sum.plus(amount), new Big(0)).toNumber();

export function times(count: number, price: Price): Price {
  if (!price.priced || count === 1) return price;
  const total = (amount: number) => new Big(amount).times(count).toNumber();
  return {
    ...price,
    basis: `${count} × ${price.basis}`,
    monthly_recurring: total(price.monthly_recurring),
    non_recurring: price.non_recurring === null ? null : total(price.non_recurring),
  };
}

export type Total = Pick<Priced, "currency" | "monthly_recurring" | "non_recurring">;

/** One total for each currency. Unpriced items are left out, so callers report them beside it. */
export function totalsOf(prices: Price[]): Total[] {
  const priced = prices.filter((price) => price.priced);
  return [...groupBy(priced, (price) => price.currency)].map(([currency, items]) => {
    const oneOff = items.flatMap((price) => price.non_recurring ?? []);
    const monthly_recurring = sumOf(items.map((price) => price.monthly_recurring));
    return { currency, monthly_recurring, non_recurring: oneOff.length ? sumOf(oneOff) : null };
  });
}

/** What moving from one product to another does to the bill. */
export function differenceOf(before: Price, after: Price): Price {
  if (!after.priced) return after;
  const afterAlone = `It will cost ${after.monthly_recurring} ${after.currency} a month, but the difference is unknown`;
  if (!before.priced) return unpriced(`${afterAlone}, as today's price is: ${before.note}`);
  if (before.currency !== after.currency || before.price_source !== after.price_source) {
    return unpriced(`${afterAlone}, as today's price has another currency or source.`);
  }
  return {
    ...after,
    monthly_recurring: sumOf([after.monthly_recurring, -before.monthly_recurring]),
    monthly_before: before.monthly_recurring,
    monthly_after: after.monthly_recurring,
  };
}
