// The part of a review that gives each step, with every field that it will send.
import { literal } from "../../util/escape.ts";
import { groupBy } from "../../util/lists.ts";
import { pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import type { StepGroup } from "../plan/outline.ts";
import { costLines } from "../propose/costs.ts";
import { hasDryRun } from "../propose/dry-run.ts";
import type { Step } from "../propose/proposal.ts";
import { requestForPerson, type ShownRequest } from "../propose/shown.ts";
import type { ReviewSection } from "./approval.ts";
import { withoutNames } from "./line-width.ts";
import { changeLines, shownValue, stepTitle, wordsOf } from "./step-words.ts";

export function requestLines({ method, path, body, if_match }: ShownRequest): string[] {
  const fieldName = (name: string) => (/^[\w.[\]]+$/.test(name) ? name : literal(name));
  // Guard: the form shows every field.
  const fields = [...leavesOf(body)].map(
    ([place, value]) => `${fieldName(pathText(place) || "body")} = ${shownValue(value)}`,
  );
  return [`${method} ${path}`, ...(if_match ? [`If-Match = ${literal(if_match)}`] : []), ...fields];
}

export function validationNote(step: Step): string {
  if (step.dryRun) return "Fabric accepted this request in a dry run. That reserves nothing.";
  if (hasDryRun(step)) return "Only our own checks have run. Fabric will dry-run this step just before it is sent.";
  return "Fabric has no dry run for this. Only our own checks have run.";
}

function outcomeLines(step: Step): string[] {
  return [stepTitle(step), ...wordsOf(step).effects, ...changeLines(step)];
}

const sentLines = (step: Step) => requestLines(requestForPerson(step));
const checkLines = (step: Step) => [validationNote(step), ...wordsOf(step).checks];

export function stepSections(step: Step, prefix: string): ReviewSection[] {
  return [
    { heading: `${prefix}What will happen`, lines: outcomeLines(step) },
    { heading: `${prefix}Price`, lines: costLines(step) },
    { heading: `${prefix}Checks`, lines: checkLines(step) },
    { heading: `${prefix}Exactly what will be sent`, lines: sentLines(step) },
  ];
}

/** Like steps together. What all of them say is said once, and each then has one line for the rest. */
export function groupSections({ indexes, numbers }: StepGroup, members: Step[]): ReviewSection[] {
  const sharedThenOwn = (linesOf: (step: Step) => string[]) => {
    const lines = members.map(linesOf);
    const shared = new Set(lines[0]?.filter((line) => lines.every((others) => others.includes(line))));
    const own = lines.flatMap((all, at) => {
      const rest = all.filter((line) => !shared.has(line));
      return rest.length ? `Step ${(indexes[at] ?? 0) + 1} (${members[at]?.inPlan?.id}): ${rest.join("; ")}` : [];
    });
    return [...[...shared].map((line) => `Each: ${line}`), ...own];
  };
  const tallied = (linesOf: (step: Step) => string[]) => {
    const lines = members.flatMap((step) => [...new Set(linesOf(step))]);
    return [...groupBy(lines, (line) => line)].map(
      ([line, { length }]) => `${length === members.length ? "Each" : `${length} of them`}: ${line}`,
    );
  };
  const prefix = `Steps ${numbers}: `;
  return [
    { heading: `${prefix}What will happen`, lines: sharedThenOwn(outcomeLines) },
    { heading: `${prefix}Price`, lines: sharedThenOwn(costLines) },
    { heading: `${prefix}Checks`, lines: tallied((step) => checkLines(step).map(withoutNames)) },
    { heading: `${prefix}Exactly what will be sent`, lines: sharedThenOwn(sentLines) },
  ];
}
