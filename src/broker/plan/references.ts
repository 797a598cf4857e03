import type { Path } from "../../util/paths.ts";
import { leavesOf, mapStrings } from "../../util/walk-json.ts";
import type { PlanPlace, Step } from "../propose/proposal.ts";
import { replaceIds } from "../propose/shown.ts";

const REFERENCE = /^@([A-Za-z0-9_-]+)\.(\w+)$/;

type ResultField = keyof PlanPlace["standIns"];
export const RESULT_FIELDS: ResultField[] = ["uuid", "redundancy_group"];

export const referenceTo = (stepId: string, field: ResultField) => `@${stepId}.${field}`;

export function parseReference(value: unknown): { stepId: string; field: string } | undefined {
  const [, stepId, field] = (typeof value === "string" && REFERENCE.exec(value)) || [];
  return stepId && field ? { stepId, field } : undefined;
}

export function stepsReferredTo(spec: unknown): string[] {
  return [...leavesOf(spec)].flatMap(([, value]) => parseReference(value)?.stepId ?? []);
}

/** Whether a field holds an id. A reference anywhere else would put an unseen value into free text. */
export function holdsId(path: Path): boolean {
  return /(uuids?|[a-z]Id|group)$/.test(String(path.findLast((step) => typeof step === "string")));
}

export function replaceReferences<T>(value: T, values: ReadonlyMap<string, string>): T {
  return mapStrings(value, (text) => values.get(text) ?? text) as T;
}

/** Each step's stand-in ids, and the reference that each stands for. */
export function standInsOf(steps: Pick<Step, "inPlan">[]): Map<string, string> {
  return new Map(
    steps.flatMap(({ inPlan }) =>
      inPlan ? RESULT_FIELDS.map((field) => [inPlan.standIns[field], referenceTo(inPlan.id, field)]) : [],
    ),
  );
}

/** For showing: nobody is ever shown a made-up id. */
export function asReferences<T>(value: T, steps: Pick<Step, "inPlan">[]): T {
  return replaceIds(value, standInsOf(steps));
}
