import { type Price, type Priced, sumOf, type Total, totalsOf, unpriced } from "../../pricing/price.ts";
import { addressOf } from "../../resources/addresses.ts";
import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import type { Step } from "./proposal.ts";

export const priceOf = (step: Step): Price =>
  step.price ?? unpriced("Fabric has no charge of its own for this kind of change, as far as is known.");

const NO_STEP_CHARGED = "No step has a charge of its own, as far as is known.";

export type PlanTotal = Total & Pick<Priced, "monthly_before" | "monthly_after">;

/** What a plan adds to the bill in each currency and, if it changes what is billed already, from what to what. */
export function totalsIn(steps: Step[]): PlanTotal[] {
  const billedToday = steps.flatMap(({ price, call, inPlan }) =>
    price?.priced && price.monthly_before !== undefined && !inPlan?.actsOnPlanned
      ? { address: addressOf(call).toLowerCase(), currency: price.currency, monthly: price.monthly_before }
      : [],
  );
  // A later step on the same resource starts from what an earlier one left, which is not today's price.
  const today = [...groupBy(billedToday, ({ address }) => address).values()].map(([first]) => first);
  return totalsOf(steps.flatMap((step) => step.price ?? [])).map((total) => {
    const prices = today.filter(({ currency }) => currency === total.currency).map(({ monthly }) => monthly);
    if (prices.length === 0) return total;
    return { ...total, monthly_before: sumOf(prices), monthly_after: sumOf([...prices, total.monthly_recurring]) };
  });
}

const unpricedIn = (steps: Step[]) =>
  steps.filter((step) => step.price?.priced === false).map((step) => step.inPlan?.id);

/** A plan's price. It is `priced` only when every billable step is, in one currency. */
export function totalPriceOf(steps: Step[]): JsonRecord {
  const totals = totalsIn(steps);
  const unpriced_steps = unpricedIn(steps);
  if (totals.length === 1 && unpriced_steps.length === 0) return { priced: true, ...totals[0] };
  if (totals.length === 0 && unpriced_steps.length === 0) return { priced: false, note: NO_STEP_CHARGED };
  return { priced: false, note: "There is no single total: see each step.", priced_so_far: totals, unpriced_steps };
}

export const figure = (amount = 0) => amount.toLocaleString("en-US", { maximumFractionDigits: 20 });

function movement(monthly: number): string {
  if (monthly === 0) return "no difference";
  return `${monthly > 0 ? "an increase" : "a saving"} of ${figure(Math.abs(monthly))}`;
}

function amounts({ monthly_recurring, monthly_before, monthly_after, non_recurring, currency }: PlanTotal): string {
  const monthly =
    monthly_before === undefined
      ? `${figure(monthly_recurring)} ${currency} a month is added to the bill.`
      : `From ${figure(monthly_before)} to ${figure(monthly_after)} ${currency} a month, ${movement(monthly_recurring)}.`;
  const once = non_recurring === null ? "No one-off charge is quoted." : `${figure(non_recurring)} ${currency} once.`;
  return `${monthly} ${once}`;
}

const NO_CHARGE = "no known charge";

function shortAmounts(price: PlanTotal, sign = ""): string {
  const { monthly_recurring, monthly_before, monthly_after, non_recurring, currency } = price;
  const monthly =
    monthly_before === undefined
      ? `${monthly_recurring > 0 ? sign : ""}${figure(monthly_recurring)}`
      : `${figure(monthly_before)} to ${figure(monthly_after)}`;
  return `${monthly} ${currency}/mo${non_recurring ? ` + ${figure(non_recurring)} once` : ""}`;
}

const longestTermOf = (steps: Step[]) => Math.max(...steps.map((step) => step.termMonths ?? 1));
const shortTerm = (steps: Step[]) => (longestTermOf(steps) > 1 ? `, ${longestTermOf(steps)}-month term` : "");

/** A price in a few words: before and after, for an update. */
export function shortPrice(step: Step): string {
  const { price } = step;
  const unknown = price ? "billable, price unknown" : NO_CHARGE;
  return (price?.priced ? shortAmounts(price) : unknown) + shortTerm([step]);
}

/** What a plan does to the bill. The unpriced steps come first, so that a line which is cut never looks complete. */
export function shortTotal(steps: Step[]): string {
  const unknown = unpricedIn(steps).length;
  const parts = [
    ...(unknown ? [`price unknown for ${unknown} billable ${unknown === 1 ? "step" : "steps"}`] : []),
    ...totalsIn(steps).map((total) => {
      const change = total.monthly_before === undefined ? "" : `, ${movement(total.monthly_recurring)} a month`;
      return shortAmounts(total, "+") + change;
    }),
  ];
  return (parts.join(", and ") || NO_CHARGE) + shortTerm(steps);
}

export function costLines(step: Step): string[] {
  const price = priceOf(step);
  const term = longestTermOf([step]) > 1 ? [`Commits you to ${step.termMonths} months.`] : [];
  if (!price.priced)
    return [step.price ? `Billable, but the price is unknown: ${quoted(price.note, 400)}` : price.note, ...term];
  const source = price.price_source === "live" ? "Fabric's price list" : "the operator's rate card";
  const note = price.price_source === "live" && price.note ? [price.note] : [];
  return [
    amounts(price),
    `An estimate from ${source} for ${quoted(price.basis, 200)}. A cloud provider's own fees are extra.`,
    ...note,
    ...term,
  ];
}

export function totalCostLines(steps: Step[]): string[] {
  const totals = totalsIn(steps).map(amounts);
  const unknown = unpricedIn(steps);
  const longest = longestTermOf(steps);
  const lines = [
    ...totals,
    ...(unknown.length ? [`Billable with no known price: step ${unknown.join(", step ")}.`] : []),
  ];
  return [
    ...(lines.length ? lines : [NO_STEP_CHARGED]),
    ...(longest > 1 ? [`The longest commitment is ${longest} months.`] : []),
  ];
}
