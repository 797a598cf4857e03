import { digestOf } from "../query/cursor.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Suggestion } from "./suggestions.ts";

const SEVERITIES = ["critical", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Named {
  uuid: string;
  name?: string;
}

export interface Finding {
  severity: Severity;
  kind: string;
  about: Named;
  /** Tells apart findings of one kind about one resource. */
  part?: string | number;
  /** Within a severity, the heavier comes first. */
  weight?: number;
  evidence?: JsonRecord;
  next?: string;
  propose?: Suggestion;
}

/** Heavier than any waiting order, whose weight is its age in minutes. */
export const OUTAGE_WEIGHT = 2 ** 30;

export const named = ({ uuid, name }: Named): Named => ({ uuid, name });

/** Text that sorts the worst finding first. */
export function rankOf({ severity, kind, about, part, weight = 0 }: Finding): string {
  const lightness = (2 ** 44 - Math.max(0, Math.round(weight))).toString(36).padStart(9, "0");
  return `${SEVERITIES.indexOf(severity)}${lightness}${digestOf(kind).slice(0, 4)}${digestOf(`${about.uuid} ${part}`)}`;
}

export function shown({ severity, kind, about, evidence, next, propose }: Finding): JsonRecord {
  return {
    severity,
    kind,
    ...named(about),
    ...evidence,
    next_step: next,
    propose: propose && { change_type: propose.change_type, spec: propose.spec },
  };
}

/** How many there are of each label, and in all. */
export function tally(labels: readonly string[]): Record<string, number> {
  const counts = new Map([["total", labels.length]]);
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return Object.fromEntries(counts);
}

/** The first of a list, and how many more there are. */
export function sample<T>(items: readonly T[], most: number): (T | string)[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}
