import { KEPT } from "../../change/spec.ts";
import { literal } from "../../util/escape.ts";
import { at, isRecord } from "../../util/json.ts";
import type { Step } from "../propose/proposal.ts";
import { maskedFor, requestForModel } from "../propose/shown.ts";

/** What is said about a step, with its secrets hidden. */
export function wordsOf(step: Step) {
  const { headline, target, effects, warnings, checks } = step;
  return maskedFor(step, { headline, target, effects, warnings, checks });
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
  return main.map(([name, value]) => `${name}: ${literal(value)}`);
}

export function changeLines(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  const fields = Object.keys({ ...before, ...after });
  return fields.map((field) => `${field}: ${shownValue(at(before, field))} → ${shownValue(at(after, field))}`);
}
