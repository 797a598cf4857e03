import { literal } from "../text/escape.ts";
import { at } from "../text/json.ts";
import type { Step } from "./proposal.ts";
import { maskedFor } from "./shown.ts";
import { KEPT } from "./spec.ts";

/** What is said about a step, with its secrets hidden. */
export function wordsOf(step: Step) {
  const { headline, target, effects, warnings, checks } = step;
  return maskedFor(step, { headline, target, effects, warnings, checks });
}

export const shownValue = (value: unknown) =>
  value === KEPT ? KEPT : value === undefined ? "(not set)" : literal(value);

export function changeLines(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  const fields = Object.keys({ ...before, ...after });
  return fields.map((field) => `${field}: ${shownValue(at(before, field))} → ${shownValue(at(after, field))}`);
}
