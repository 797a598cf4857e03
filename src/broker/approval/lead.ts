import type { Impact } from "../../network/impact.ts";
import { capitalised, quoted, visible } from "../../util/escape.ts";
import type { StepGroup } from "../plan/outline.ts";
import { asReferences } from "../plan/references.ts";
import { shortPrice, shortTotal } from "../propose/costs.ts";
import type { Proposal, Step } from "../propose/proposal.ts";
import { columnsOf, fitted } from "./line-width.ts";
import { changeLines, mainFields, proposalTitle, stepTitle, wordsOf } from "./step-words.ts";

// What an 80-column terminal leaves inside a host's frame.
const COLUMNS = 76;
const NOUN_BEFORE_NAME = /\b(connection|port|router) (?=")/g;

/** The text gives way to the ending, so that a long name never pushes a price or a count off the line. */
type Line = { text: string; ending?: string };

const whole = (name: string) => quoted(name, Infinity);

/** A connection's ends, or those of an attachment. For anything else, the fields that move, or what it does. */
function detailOf(step: Step): string {
  const { headline, target, effects } = wordsOf(step);
  if (headline?.ends) return `From ${headline.ends.map(whole).join(" to ")}`;
  if (step.kind === "attach" || step.kind === "detach") return capitalised(target);
  return changeLines(step).join(", ") || effects[0] || mainFields(step).join(", ") || capitalised(target);
}

/** One step of a plan, or like steps that are shown together. */
export type PlanPart = { step: Step; number: number } | { group: StepGroup; members: Step[] };

function partLine(part: PlanPart): Line {
  if ("group" in part) {
    const { group, members } = part;
    const isBillable = members.some(({ price }) => price);
    const total = members.some(({ price }) => price?.priced) ? shortTotal(members) : "billable, price unknown";
    const numbers = group.numbers.replace(/^([^,]+, [^,]+), .*/, "$1, …");
    return { text: `${numbers}. ${group.line}`, ending: isBillable ? `: ${fitted(total, COLUMNS / 2)}` : "" };
  }
  const { step, number } = part;
  const { headline } = wordsOf(step);
  const isOrder = step.changeType === "connection_create" && headline?.ends;
  const text = isOrder
    ? `${headline.action.replace(/ connection$/, "")} from ${headline.ends?.map(whole).join(" to ")}`
    : stepTitle(step);
  return { text: `${number}. ${text}`, ending: step.price && `: ${shortPrice(step)}` };
}

const firstOf = (text: string, { length }: unknown[]): Line => ({
  text: text.replace(NOUN_BEFORE_NAME, ""),
  ending: length > 1 ? ` (+${length - 1} more)` : "",
});

function planLines(proposal: Proposal, mark: string, warning: Line | undefined): Line[] {
  const { steps, recipe } = proposal;
  const title = mark + proposalTitle(proposal);
  const total = shortTotal(steps);
  if (recipe) {
    const leftOut = recipe.leftOut.length ? ` (${recipe.leftOut.length} left out)` : "";
    const job = { text: title, ending: leftOut };
    // Some hosts show three lines. A warning takes the third only from a job that costs nothing.
    const price = { text: `Total: ${total}` };
    if (!warning) return [job, price];
    return steps.some((step) => step.price)
      ? [job, { ...price, ending: " (and a warning below)" }, warning]
      : [job, warning];
  }
  if (!warning) return [{ text: title }, { text: `Total: ${total}` }];
  const both = `${title}: ${total}`;
  return [{ text: columnsOf(both) <= COLUMNS ? both : `${mark}Plan of ${steps.length} steps: ${total}` }, warning];
}

/** With no impact to tell of, the first line has room for the warning. */
function verdictLine(impact: Impact[], warning: Line | undefined): Line {
  if (impact[0]) return firstOf(impact[0].message, impact);
  if (!warning) return { text: "No risk to the network was found." };
  return { ...warning, text: `No network risk. ${warning.text}` };
}

/**
 * What a person reads first, and in some hosts all that they can: the verdict, the action with its price, and a detail,
 * which gives way to a warning that is not yet told. A plan then has one line for each of its parts.
 */
export function leadOf(
  proposal: Proposal,
  parts: PlanPart[],
  impact: Impact[],
  warnings: string[],
  simulated: boolean,
): string[] {
  const { steps } = proposal;
  const mark = simulated ? "[Simulated] " : "";
  const warning = warnings.length ? firstOf(`Warning: ${warnings[0]}`, warnings) : undefined;
  const untold = impact.length ? warning : undefined;
  const single = steps.find((step) => !step.inPlan);
  const rest: Line[] = single
    ? [{ text: mark + stepTitle(single), ending: `: ${shortPrice(single)}` }, untold ?? { text: detailOf(single) }]
    : [...planLines(proposal, mark, untold), ...parts.map(partLine)];
  return asReferences([verdictLine(impact, warning), ...rest], steps).map(
    ({ text, ending = "" }) => fitted(visible(text), COLUMNS - columnsOf(ending)) + ending,
  );
}
