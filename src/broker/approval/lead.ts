import { quoted, visible } from "../../util/escape.ts";
import { asReferences } from "../plan/references.ts";
import { shortPrice, shortTotal } from "../propose/costs.ts";
import type { Step } from "../propose/proposal.ts";
import { columnsOf, fitted } from "./line-width.ts";
import { changeLines, mainFields, wordsOf } from "./step-words.ts";

// What an 80-column terminal leaves inside a host's frame.
const COLUMNS = 76;
const NOUN_BEFORE_NAME = /\b(connection|port|router) (?=")/g;

/** The text gives way to the price, so that a long name never pushes that off the line. */
type Line = { text: string; price?: string };

const whole = (name: string) => quoted(name, Infinity);
const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (name: string) => name.replaceAll("_", " ");
const counted = (count: number, noun: string) =>
  `${count} ${count === 1 ? noun : noun.replace(/s$/, "se").concat("s")}`;

function actionOf(step: Step): string {
  const { headline, target } = wordsOf(step);
  if (headline?.name) {
    const { action, name } = headline;
    return action.endsWith('"') ? `${action} (now ${whole(name)})` : `${action} ${whole(name)}`;
  }
  return headline?.action ?? `${capitalised(step.kind)} ${target.replace(/^new /, "")}`;
}

/** A connection's ends, or those of an attachment. For anything else, the fields that move, or what it does. */
function detailOf(step: Step): string {
  const { headline, target, effects } = wordsOf(step);
  if (headline?.ends) return `From ${headline.ends.map(whole).join(" to ")}`;
  if (step.kind === "attach" || step.kind === "detach") return capitalised(target);
  return changeLines(step).join(", ") || effects[0] || mainFields(step).join(", ") || capitalised(target);
}

function outcomeOf(steps: Step[]): string {
  const nouns = steps.filter((step) => step.kind === "create").map((step) => spaced(step.resource));
  const made = [...new Set(nouns)].map((noun) => counted(nouns.filter((other) => other === noun).length, noun));
  const changes = steps.length - nouns.length;
  const parts = [changes > 0 && `make ${counted(changes, "change")}`, made.length > 0 && `create ${made.join(", ")}`];
  return `Plan: ${parts.filter(Boolean).join(", ")}`;
}

function stepLine(step: Step, index: number): Line {
  const { headline } = wordsOf(step);
  const isOrder = step.changeType === "connection_create" && headline?.ends;
  const text = isOrder ? `${headline.action} from ${headline.ends?.map(whole).join(" to ")}` : actionOf(step);
  return { text: `${index + 1}. ${text}`, price: step.price && shortPrice(step) };
}

function warningLine([worst, ...others]: string[]): Line {
  if (!worst) return { text: "No warnings." };
  const label = others.length ? `Warning 1/${others.length + 1}` : "Warning";
  return { text: `${label}: ${worst.replace(NOUN_BEFORE_NAME, "")}` };
}

/**
 * What a person reads first, and in some hosts all that they can: three short lines, then one for each step of a plan.
 * `warnings` has the worst first.
 */
export function leadOf(steps: Step[], warnings: string[], simulated: boolean): string[] {
  const mark = simulated ? "[Simulated] " : "";
  const single = steps.find((step) => !step.inPlan);
  const lines: Line[] = single
    ? [{ text: mark + actionOf(single), price: shortPrice(single) }, { text: detailOf(single) }, warningLine(warnings)]
    : [
        { text: mark + outcomeOf(steps) },
        { text: `Total: ${shortTotal(steps)}` },
        warningLine(warnings),
        ...steps.map(stepLine),
      ];
  return asReferences(lines, steps).map(({ text, price }) => {
    const end = price ? `: ${price}` : "";
    return fitted(visible(text), COLUMNS - columnsOf(end)) + end;
  });
}
