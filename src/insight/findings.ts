import { mayBeInService } from "../fabric/status.ts";
import { digestOf } from "../query/cursor.ts";
import { standingFor } from "../query/whole-answer.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Suggestion } from "./suggestions.ts";

const SEVERITIES = ["critical", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Named {
  uuid: string;
  name?: string;
}

export interface InProject extends Named {
  projectId?: string;
}

/** Pass the resource's whole model, so that its project is named and its size ranks it. */
type Subject = InProject & { bandwidthMbps?: number; usedMbps?: number; status?: string; dead?: boolean };

export interface Finding {
  severity: Severity;
  kind: string;
  about: Subject;
  /** Tells apart findings of one kind about one resource. */
  part?: string | number;
  /** Within a severity, the heavier comes first. Among equals, what is in service does, and then the largest. */
  weight?: number;
  /** The bandwidth at stake, where that is not the resource's own. */
  stakeMbps?: number;
  evidence?: JsonRecord;
  next?: string;
  propose?: Suggestion;
}

/** Traffic is being lost now. All such faults weigh the same, so that the largest link comes first. */
export const OUTAGE_WEIGHT = 2 ** 30;

export const named = ({ uuid, name }: Named): Named => ({ uuid, name });

/** Base-36 digits that sort the largest number first. */
function descending(value: number, digits: number): string {
  const most = 36 ** digits - 1;
  return (most - Math.min(most, Math.max(0, Math.round(value)))).toString(36).padStart(digits, "0");
}

/** Text that sorts the worst finding first. It depends on no other finding, which keeps cursors stable. */
export function rankOf({ severity, kind, about, part, weight = 0, stakeMbps }: Finding): string {
  // What a port puts at stake is the connections on it, so an empty port comes after a small link.
  const mbps = stakeMbps ?? about.usedMbps ?? about.bandwidthMbps ?? 0;
  return [
    SEVERITIES.indexOf(severity),
    descending(weight, 9),
    mayBeInService(about) ? 0 : 1,
    descending(mbps, 5),
    digestOf(kind).slice(0, 4),
    digestOf(`${about.uuid} ${part}`),
  ].join("");
}

export function shown({ severity, kind, about, evidence, next, propose }: Finding, project?: string): JsonRecord {
  return {
    severity,
    kind,
    ...named(about),
    project,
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
  return items.length > most
    ? standingFor(items, [...items.slice(0, most), `and ${items.length - most} more`])
    : [...items];
}

export const namesOf = (items: readonly Named[], most = 5) =>
  sample(
    items.map(({ uuid, name }) => name ?? uuid),
    most,
  );

/** A time to the second, which is all that a reader needs. */
export const timeText = (time: number) => new Date(time).toISOString().replace(/\.\d+/, "");
