import { nameAndUnit, valueWords } from "../../change/field-words.ts";
import { KEPT } from "../../change/spec.ts";
import { changeTitle, headlineText, stepsInWords } from "../../change/title.ts";
import { literal } from "../../util/escape.ts";
import { at, isRecord } from "../../util/json.ts";
import { PLAN, type Proposal, type Step } from "../propose/proposal.ts";
import { maskedFor, requestForModel } from "../propose/shown.ts";

/** What is said about a step, with its secrets hidden. */
export function wordsOf(step: Step) {
  const { headline, target, effects, warnings, checks } = step;
  return maskedFor(step, { headline, target, effects, warnings, checks });
}

export function stepTitle(step: Step): string {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  return changeTitle({ ...wordsOf(step), changeType: step.changeType, before, after });
}

export function proposalTitle({ changeType, recipe, resumes, steps }: Proposal): string {
  if (recipe?.headline) return headlineText(recipe.headline);
  if (changeType !== PLAN && steps[0]) return stepTitle(steps[0]);
  return `${resumes ? "Resume a plan" : "Plan"}: ${stepsInWords(steps)}`;
}

export const shownValue = (value: unknown) =>
  value === KEPT ? KEPT : value === undefined ? "(not set)" : literal(value);

/** The numbers at the top of a request, such as its bandwidth, and then its type. */
export function mainFields(step: Step): string[] {
  const { body } = requestForModel(step);
  const fields = Object.entries(isRecord(body) ? body : {});
  const main = [
    ...fields.filter(([, value]) => typeof value === "number"),
    ...fields.filter(([name]) => name === "type"),
  ];
  return main.map(([field, value]) => {
    const { name, unit } = nameAndUnit(field);
    return `${name}: ${valueWords(value, unit)}`;
  });
}

export function changeLines(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  const fields = Object.keys({ ...before, ...after });
  return fields.map((field) => {
    const { name, unit } = nameAndUnit(field);
    const inWords = (value: unknown) =>
      value === KEPT || value === undefined ? shownValue(value) : valueWords(value, unit);
    const was = step.inWords?.before[field] ?? inWords(at(before, field));
    return `${name}: ${was} → ${step.inWords?.after[field] ?? inWords(at(after, field))}`;
  });
}
