import { figure, type PlanTotal } from "../../broker/propose/costs.ts";
import type { ChangeReport } from "../../broker/trail/report.ts";
import type { StepState } from "../../broker/trail/step-report.ts";
import type { StepSummary } from "../../broker/trail/summary.ts";
import { counted } from "../../network/comparison.ts";
import { totalsOf } from "../../pricing/price.ts";
import { wasNotApplied } from "../../resources/write-summary.ts";

function monthlyWords({ monthly_recurring: monthly, currency }: PlanTotal): string {
  if (monthly === 0) return "No difference each month";
  return `${figure(Math.abs(monthly))} ${currency} a month ${monthly > 0 ? "more" : "less"}`;
}

const unpricedAmong = (steps: StepSummary[]) => steps.filter(({ price }) => price?.priced === false).length;
const totalsAmong = (steps: StepSummary[]) => totalsOf(steps.flatMap((step) => step.price ?? []));

/** What some steps do to the bill, and the small print. What is unknown is in the headline, so it never looks complete. */
export function priceWords(steps: StepSummary[], totals: PlanTotal[] = totalsAmong(steps)) {
  const unpriced = unpricedAmong(steps);
  const unknown =
    steps.length > 1 ? `${counted(unpriced, "billable step")} of unknown price` : "Billable, price unknown";
  const amounts = totals.flatMap((total) => [
    monthlyWords(total),
    ...(total.non_recurring ? [`${figure(total.non_recurring)} ${total.currency} once`] : []),
  ]);
  const moves = totals.flatMap(({ monthly_before: before, monthly_after: after, currency }) =>
    before === undefined ? [] : `From ${figure(before)} to ${figure(after)} ${currency} a month.`,
  );
  return {
    headline: [...amounts, ...(unpriced ? [unknown] : [])].join(", and ") || "No known charge",
    smallPrint: [...moves, ...(totals.length ? ["An estimate, without cloud fees."] : [])].join(" "),
  };
}

/** For a table's cell. */
export function shortPriceWords(steps: StepSummary[]): string {
  const amounts = totalsAmong(steps).map(({ monthly_recurring: monthly, non_recurring: once, currency }) => {
    const sign = monthly < 0 ? "−" : "+";
    return `${sign}${figure(Math.abs(monthly))} ${currency}/mo${once ? ` and ${figure(once)} once` : ""}`;
  });
  return [...amounts, ...(unpricedAmong(steps) ? ["price unknown"] : [])].join(", ");
}

export function termWords(steps: StepSummary[]): string {
  const months = Math.max(...steps.map((step) => step.termMonths ?? 1));
  return months > 1 ? `Commits you to ${months} months` : "No new commitment";
}

const BILLED: StepState[] = ["done", "sent", "settling", "held", "down"];
// Fabric does not say whether Equinix bills for a resource that failed.
const MAYBE_BILLED: StepState[] = ["failed", "unknown", "running"];

/** The billable steps that have gone through, and those that may have. */
export function billedSteps({ summary, steps }: ChangeReport) {
  const inStates = (states: StepState[]) =>
    summary.steps.filter(({ price, kind }, index) => {
      const { state = "unsent", current } = steps[index] ?? {};
      return price && states.includes(state) && !wasNotApplied(kind, current);
    });
  return { billed: inStates(BILLED), maybeBilled: inStates(MAYBE_BILLED) };
}
