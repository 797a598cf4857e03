import { type Price, type Total, totalsOf, unpriced } from "../../pricing/price.ts";
import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { Step } from "./proposal.ts";

export const priceOf = (step: Step): Price =>
  step.price ?? unpriced("Fabric has no charge of its own for this kind of change, as far as is known.");

const NO_STEP_CHARGED = "No step has a charge of its own, as far as is known.";

const totalsIn = (steps: Step[]) => totalsOf(steps.flatMap((step) => step.price ?? []));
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

function amounts({ monthly_recurring, non_recurring, currency }: Total) {
  return `${monthly_recurring} ${currency} a month, ${non_recurring === null ? "no one-off charge quoted" : `${non_recurring} ${currency} once`}`;
}

const NO_CHARGE = "no known charge";

function shortAmounts(monthly: string | number, { currency, non_recurring }: Total): string {
  return `${monthly} ${currency}/mo${non_recurring ? ` + ${non_recurring} once` : ""}`;
}

/** A price in a few words: before and after, for an update. */
export function shortPrice({ price }: Step): string {
  if (!price?.priced) return price ? "billable, price unknown" : NO_CHARGE;
  const { monthly_before, monthly_after, monthly_recurring } = price;
  return shortAmounts(
    monthly_before === undefined ? monthly_recurring : `${monthly_before} to ${monthly_after}`,
    price,
  );
}

/** What a plan adds to the bill. The unpriced steps come first, so that a line which is cut never looks complete. */
export function shortTotal(steps: Step[]): string {
  const unknown = unpricedIn(steps).length;
  const signed = (monthly: number) => (monthly > 0 ? `+${monthly}` : monthly);
  const parts = [
    ...(unknown ? [`price unknown for ${unknown} billable ${unknown === 1 ? "step" : "steps"}`] : []),
    ...totalsIn(steps).map((total) => shortAmounts(signed(total.monthly_recurring), total)),
  ];
  return parts.join(", and ") || NO_CHARGE;
}

export const termLines = ({ termMonths = 1 }: Step) => (termMonths > 1 ? [`Commits you to ${termMonths} months.`] : []);

export function costLines(step: Step): string[] {
  const price = priceOf(step);
  const term = termLines(step);
  if (!price.priced)
    return [step.price ? `Billable, but the price is unknown: ${quoted(price.note, 400)}` : price.note, ...term];
  const source = price.price_source === "live" ? "Fabric's price list" : "the operator's rate card";
  const change =
    price.monthly_before === undefined
      ? ""
      : `From ${price.monthly_before} to ${price.monthly_after} a month, a difference of `;
  const note = price.price_source === "live" && price.note ? [price.note] : [];
  return [
    `${change}${amounts(price)}.`,
    `An estimate from ${source} for ${quoted(price.basis, 200)}. A cloud provider's own fees are extra.`,
    ...note,
    ...term,
  ];
}

export function totalCostLines(steps: Step[]): string[] {
  const totals = totalsIn(steps).map((total) => `${amounts(total)}.`);
  const unknown = unpricedIn(steps);
  const longest = Math.max(...steps.map((step) => step.termMonths ?? 1));
  const lines = [
    ...totals,
    ...(unknown.length ? [`Billable with no known price: step ${unknown.join(", step ")}.`] : []),
  ];
  return [
    ...(lines.length ? lines : [NO_STEP_CHARGED]),
    ...(longest > 1 ? [`The longest commitment is ${longest} months.`] : []),
  ];
}
