import { totalsOf } from "../../pricing/price.ts";
import { type JsonRecord, textAt } from "../../text/json.ts";
import type { Entry, Parts } from "../proposal.ts";
import { currentState, type Looker, reconciled } from "../reconcile.ts";
import { changeFailed } from "../resources.ts";
import type { GivenStep } from "./draft.ts";
import { RESULT_FIELDS, referenceTo, replaceReferences, stepsReferredTo } from "./references.ts";

export const stepChangeId = (planId: string, index: number) => `${planId}-${String(index + 1).padStart(2, "0")}`;

export interface PlanProgress {
  steps: JsonRecord[];
  entries: Entry[];
  /** What the steps that were executed add to the bill. */
  billing: JsonRecord;
  /** Never sent or refused, so safe to propose again. */
  remaining: GivenStep[];
  /** Never sent, but they refer to a step whose result is not known here. */
  blocked: string[];
}

/** Where a plan stands, from the journal alone, so that it is as true after a restart as before. */
export async function planProgress(parts: Parts, plan: Entry, looker: Looker | undefined): Promise<PlanProgress> {
  const journalled = await parts.journal.stepsOf(plan);
  const planned = await Promise.all(
    (plan.record.steps ?? []).map(async (step, index) => {
      const recorded = journalled.find((entry) => entry.changeId === stepChangeId(plan.changeId, index));
      const entry = recorded && looker ? await reconciled(parts, recorded, looker) : recorded;
      const successor = journalled.find((other) => other.record.steps?.some(({ id }) => id === step.id));
      return {
        ...step,
        entry,
        resumedAs: successor?.changeId,
        current: entry && looker && (await currentState(parts, entry, looker)),
      };
    }),
  );

  const results = new Map<string, string>();
  const remaining: GivenStep[] = [];
  const blocked: string[] = [];
  for (const { id, changeType, spec: typed, entry, current, resumedAs } of planned) {
    if (entry && entry.state !== "rejected") {
      for (const field of entry.state === "executed" ? RESULT_FIELDS : []) {
        const value = textAt(entry.record.result, field) ?? textAt(current, field);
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

  const billed = planned.filter(
    ({ entry, current }) =>
      entry?.state === "executed" &&
      entry.record.price &&
      !(entry.record.kind === "update" && changeFailed(textAt(current, "change_status"))),
  );
  const maybeBilled = planned.filter(
    ({ entry }) => entry?.record.price && ["sending", "outcome_unknown"].includes(entry.state),
  );
  const idsOf = (steps: typeof planned) => (steps.length ? steps.map((step) => step.id) : undefined);
  return {
    steps: planned.map(({ id, changeType, target, entry, current, resumedAs }) => ({
      id,
      change_type: changeType,
      target,
      state: entry?.state ?? "not_sent",
      change_id: entry?.changeId,
      resumed_as: resumedAs,
      result: current ?? entry?.record.result,
    })),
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
