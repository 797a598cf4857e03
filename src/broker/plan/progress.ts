import { totalsOf } from "../../pricing/price.ts";
import { at, isRecord, type JsonRecord, textAt } from "../../util/json.ts";
import { failureOf, wasNotApplied } from "../journal/failed-resource.ts";
import { currentState, type ReadBackContext, reconciled } from "../journal/reconcile.ts";
import type { BrokerDeps, Entry } from "../proposal.ts";
import type { GivenStep } from "./draft.ts";
import { RESULT_FIELDS, referenceTo, replaceReferences, stepsReferredTo } from "./references.ts";

export const stepChangeId = (planId: string, index: number) => `${planId}-${String(index + 1).padStart(2, "0")}`;

export interface PlanProgress {
  steps: JsonRecord[];
  entries: Entry[];
  /** What the steps that were executed add to the bill. */
  billing: JsonRecord;
  /** The steps that Fabric accepted and that then went wrong, and how. */
  failed: { id: string; failure: string }[];
  /** Never sent or refused, so safe to propose again. */
  remaining: GivenStep[];
  /** Never sent, but they refer to a step that failed, or whose result is not known here. */
  blocked: string[];
}

/** The resource that stopped a plan by failing, as the plan last saw it. */
function lastSeenFailed(plan: Entry, stepId: string): JsonRecord | undefined {
  const failed = plan.record.problem?.details?.failed;
  const result = at(failed, "result");
  return textAt(failed, "step") === stepId && isRecord(result) ? result : undefined;
}

/** Where a plan stands, from the journal alone, so that it is as true after a restart as before. */
export async function planProgress(
  parts: BrokerDeps,
  plan: Entry,
  looker: ReadBackContext | undefined,
): Promise<PlanProgress> {
  const journalled = await parts.journal.stepsOf(plan);
  const planned = await Promise.all(
    (plan.record.steps ?? []).map(async (step, index) => {
      const recorded = journalled.find((entry) => entry.changeId === stepChangeId(plan.changeId, index));
      const entry = recorded && looker ? await reconciled(parts, recorded, looker) : recorded;
      const successor = journalled.find((other) => other.record.steps?.some(({ id }) => id === step.id));
      const current = (entry && looker && (await currentState(parts, entry, looker))) ?? lastSeenFailed(plan, step.id);
      const result = current ?? entry?.record.result;
      const failure = entry?.state === "executed" ? failureOf(entry.record.kind, result) : undefined;
      return { ...step, entry, resumedAs: successor?.changeId, result, failure };
    }),
  );

  const results = new Map<string, string>();
  const remaining: GivenStep[] = [];
  const blocked: string[] = [];
  for (const { id, changeType, spec: typed, entry, result, failure, resumedAs } of planned) {
    if (entry && entry.state !== "rejected") {
      for (const field of entry.state === "executed" && !failure ? RESULT_FIELDS : []) {
        const value = textAt(entry.record.result, field) ?? textAt(result, field);
        if (value) results.set(referenceTo(id, field), value);
      }
      continue;
    }
    if (resumedAs) continue;
    const spec = replaceReferences(typed, results);
    const open = stepsReferredTo(spec);
    if (open.every((stepId) => remaining.some((step) => step.id === stepId)))
      remaining.push({ id, change_type: changeType, spec });
    else blocked.push(id);
  }

  const priced = planned.filter(
    ({ entry, result }) => entry?.record.price && !wasNotApplied(entry.record.kind, result),
  );
  const billed = priced.filter(({ entry, failure }) => entry?.state === "executed" && !failure);
  // Whether Equinix bills for a resource that failed cannot be read from Fabric.
  const maybeBilled = priced.filter(
    ({ entry, failure }) => failure || entry?.state === "sending" || entry?.state === "outcome_unknown",
  );
  const idsOf = (steps: typeof planned) => (steps.length ? steps.map((step) => step.id) : undefined);
  return {
    steps: planned.map(({ id, changeType, target, entry, result, failure, resumedAs }) => ({
      id,
      change_type: changeType,
      target,
      state: entry?.state ?? "not_sent",
      change_id: entry?.changeId,
      resumed_as: resumedAs,
      failure,
      result,
    })),
    failed: planned.flatMap(({ id, failure }) => (failure ? { id, failure } : [])),
    entries: planned.flatMap(({ entry }) => entry ?? []),
    billing: {
      steps: idsOf(billed) ?? [],
      totals: totalsOf(billed.flatMap(({ entry }) => entry?.record.price ?? [])),
      unpriced_steps: idsOf(billed.filter(({ entry }) => !entry?.record.price?.priced)),
      may_be_billing: idsOf(maybeBilled),
    },
    remaining,
    blocked,
  };
}
