import { totalsOf } from "../../pricing/price.ts";
import { failureOf, type WriteSummary, wasNotApplied } from "../../resources/write-summary.ts";
import type { BrokerDeps } from "../deps.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { currentState, type ReadBackContext, reconciled } from "../journal/reconcile.ts";
import { isUndecided } from "../states.ts";
import type { GivenStep } from "./draft.ts";
import { RESULT_FIELDS, referenceTo, replaceReferences, stepsReferredTo } from "./references.ts";

export const stepChangeId = (planId: string, index: number) => `${planId}-${String(index + 1).padStart(2, "0")}`;

export interface StepStatus {
  id: string;
  change_type: string;
  target: string;
  state: JournalEntry["state"] | "not_sent";
  change_id?: string;
  /** The plan that took this step over. */
  resumed_as?: string;
  /** How it went wrong after Fabric had accepted it. */
  failure?: string;
  result?: WriteSummary;
}

/** The resource that stopped a plan by failing, as the plan last saw it. */
function lastSeenFailed(plan: JournalEntry, stepId: string): WriteSummary | undefined {
  const failed = plan.record.problem?.details?.failed as { step: string; result: WriteSummary } | undefined;
  return failed?.step === stepId ? failed.result : undefined;
}

/** Where a plan stands, from the journal alone, so that it is as true after a restart as before. */
export async function planProgress(deps: BrokerDeps, plan: JournalEntry, fabric?: ReadBackContext) {
  const journalled = await deps.journal.stepsOf(plan);
  const planned = await Promise.all(
    (plan.record.steps ?? []).map(async (step, index) => {
      const recorded = journalled.find((entry) => entry.changeId === stepChangeId(plan.changeId, index));
      const entry = recorded && fabric ? await reconciled(deps, recorded, fabric) : recorded;
      const successor = journalled.find((other) => other.record.steps?.some(({ id }) => id === step.id));
      const current = (entry && fabric && (await currentState(deps, entry, fabric))) ?? lastSeenFailed(plan, step.id);
      const result = current ?? entry?.record.result;
      const failure = entry?.state === "executed" ? failureOf(entry.record.kind, result) : undefined;
      return { ...step, entry, resumedAs: successor?.changeId, result, failure };
    }),
  );

  const results = new Map<string, string>();
  // Never sent or refused, so safe to propose again.
  const remaining: GivenStep[] = [];
  // Never sent, but they refer to a step that failed, or whose result is not known here.
  const blocked: string[] = [];
  for (const { id, changeType, spec: typed, entry, result, failure, resumedAs } of planned) {
    if (entry && entry.state !== "rejected") {
      for (const field of entry.state === "executed" && !failure ? RESULT_FIELDS : []) {
        const value = entry.record.result?.[field] ?? result?.[field];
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
  const maybeBilled = priced.filter(({ entry, failure }) => failure || isUndecided(entry?.state));
  const steps = planned.map(({ id, changeType, target, entry, result, failure, resumedAs }): StepStatus => {
    const sent = { state: entry?.state ?? "not_sent", change_id: entry?.changeId } as const;
    return { id, change_type: changeType, target, ...sent, resumed_as: resumedAs, failure, result };
  });
  const idsOf = (some: typeof planned) => (some.length ? some.map((step) => step.id) : undefined);
  return {
    steps,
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

export type PlanProgress = Awaited<ReturnType<typeof planProgress>>;
