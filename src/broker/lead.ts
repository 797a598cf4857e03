import { columnsOf, fitted } from "../text/columns.ts";
import { quoted, visible } from "../text/escape.ts";
import { shortPrice, shortTotal } from "./costs.ts";
import { asReferences } from "./plan/references.ts";
import type { Step } from "./proposal.ts";
import { changeLines, wordsOf } from "./step-words.ts";

// What an 80-column terminal leaves inside a host's frame.
const COLUMNS = 76;
const NOUN_BEFORE_NAME = /\b(connection|port|router) (?=")/g;

/** `start` gives way to `end`, so that a long name never pushes a price off the line. */
const line = (start: string, end = "") => fitted(visible(start), COLUMNS - columnsOf(end)) + end;

const nounOf = ({ resource }: Step) => resource.replaceAll("_", " ");

function actionOf(step: Step): string {
  const { headline } = wordsOf(step);
  if (headline) {
    const { action, name } = headline;
    if (!name) return action;
    return action.endsWith('"') ? `${action} (now ${quoted(name, Infinity)})` : `${action} ${quoted(name, Infinity)}`;
  }
  const [, noun = "", verb = ""] = /^(.*)_(\w+)$/.exec(step.changeType) ?? [];
  const words = `${verb === "action" ? "act on" : verb} ${noun.replaceAll("_", " ")}`;
  return words.replace(/^./, (first) => first.toUpperCase());
}

/** A connection's ends. For anything else, what it acts on and the fields that move. */
function detailOf(step: Step): string {
  const { headline, target, effects } = wordsOf(step);
  if (headline?.ends) return `from ${headline.ends.map((end) => quoted(end, Infinity)).join(" to ")}`;
  const facts = changeLines(step).join(", ") || effects[0];
  return headline?.name && facts ? facts : [target, facts].filter(Boolean).join(": ");
}

function outcomeOf(steps: Step[]): string {
  const counts = new Map<string, number>();
  const creates = steps.filter((step) => step.kind === "create");
  for (const noun of creates.map(nounOf)) counts.set(noun, (counts.get(noun) ?? 0) + 1);
  const counted = (count: number, noun: string) =>
    `${count} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
  const changes = steps.length - creates.length;
  const made = [...counts].map(([noun, count]) => counted(count, noun)).join(", ");
  const parts = [changes > 0 && `make ${counted(changes, "change")}`, made && `create ${made}`];
  return `Plan: ${parts.filter(Boolean).join(", ")}`;
}

function stepLine(step: Step, index: number): string {
  const { headline, target } = wordsOf(step);
  const subject = headline?.ends ? `${headline.action} ${detailOf(step)}` : actionOf(step);
  return line(`${index + 1}. ${headline ? subject : `${subject}: ${target}`}`, step.price && `: ${shortPrice(step)}`);
}

function warningLine(warnings: string[]): string {
  if (!warnings[0]) return "No warnings.";
  const label = warnings.length > 1 ? `Warning 1/${warnings.length}` : "Warning";
  return line(`${label}: ${warnings[0].replace(NOUN_BEFORE_NAME, "")}`);
}

export interface LeadFacts {
  steps: Step[];
  isPlan: boolean;
  /** Worst first. */
  warnings: string[];
  simulated: boolean;
}

/** What a person reads first, and in some hosts all that they can: three short lines, then one for each step of a plan. */
export function leadOf({ steps: compiled, isPlan, warnings, simulated }: LeadFacts): string[] {
  const steps = asReferences(compiled, compiled);
  const mark = simulated ? "[Simulated] " : "";
  const [only] = steps;
  if (!isPlan && only) {
    const detail = detailOf(only).replace(/^from /, "From ");
    return [line(mark + actionOf(only), `: ${shortPrice(only)}`), line(detail), warningLine(warnings)];
  }
  return [
    line(mark + outcomeOf(steps)),
    line(`Total: ${shortTotal(steps)}`),
    warningLine(warnings),
    ...steps.map(stepLine),
  ];
}
