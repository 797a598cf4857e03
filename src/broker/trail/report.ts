// Everything that is known about one change, from its proposal, the audit trail, the journal and Fabric.
import type { BrokerDeps } from "../deps.ts";
import type { JournalEntry, Owner } from "../journal/entry.ts";
import type { ReadBackContext } from "../journal/reconcile.ts";
import { planProgress, stepChangeId } from "../plan/progress.ts";
import { PLAN } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import type { Problem } from "../states.ts";
import { withinMs } from "../time-limit.ts";
import { type RecordedOutcome, SENT_OUTCOMES } from "./listing.ts";
import { asOf, type KeptAnswer, questionOf } from "./question.ts";
import { STATES_NOW, type StepReport, stepAsRecorded, stepNow } from "./step-report.ts";
import { summaryOfEntry } from "./summarise.ts";
import type { ChangeSummary } from "./summary.ts";

export type ChangeOutcome = RecordedOutcome | (typeof STATES_NOW)[number];

export interface ChangeReport extends Owner {
  changeId: string;
  summary: ChangeSummary;
  outcome: ChangeOutcome;
  /** When the person was asked or, with no question on record, when it was sent. */
  at: number;
  /** When a question that is waiting expires. */
  deadline?: number;
  answer: KeptAnswer;
  /** Why it was not sent, or did not go through. */
  problem?: Problem;
  /** Why the next step of a running plan is not yet safe to send. */
  heldUp?: string;
  /** One for each step of the summary. */
  steps: StepReport[];
  /** How many steps of a stopped plan can be proposed again. */
  resumable: number;
}

function outcomeOf(entry: JournalEntry, steps: StepReport[]): ChangeOutcome {
  const states = steps.map(({ state }) => state);
  // A plan that stopped at a last step of unknown outcome is complete once that step is found.
  if (steps.every((step) => step.entry?.state === "executed"))
    return STATES_NOW.find((state) => states.includes(state)) ?? "sent";
  if (entry.changeType !== PLAN) return SENT_OUTCOMES[entry.state];
  return entry.state === "sending" ? "running" : "stopped";
}

async function recordedSteps(deps: BrokerDeps, entry: JournalEntry) {
  if (entry.changeType !== PLAN) return { steps: [stepAsRecorded(entry)], resumable: 0 };
  const sent = new Map((await deps.journal.stepsOf(entry)).map((step) => [step.changeId, step]));
  const progress = entry.state === "stopped" ? await planProgress(deps, entry) : undefined;
  const steps = (entry.record.steps ?? []).map((_, index) => ({
    ...stepAsRecorded(sent.get(stepChangeId(entry.changeId, index))),
    resumedAs: progress?.steps[index]?.resumed_as,
  }));
  return { steps, resumable: progress?.remaining.length ?? 0 };
}

/** The proposal is the authority on its question for as long as it is kept, and then the audit trail. */
export async function recordedReport(
  deps: BrokerDeps,
  owner: Owner,
  changeId: string,
  proposed?: { stored: StoredProposal; summary: ChangeSummary },
): Promise<ChangeReport | undefined> {
  const { state, approval, lease, readAt = 0, createdAt } = proposed?.stored ?? {};
  const kept = await deps.trail.get(owner, changeId);
  const question = state && approval ? asOf(readAt, questionOf(state, approval, lease)) : kept;
  const summary = proposed?.summary ?? kept?.summary;
  // Read last: an entry that lands between the reads must not be reported as never sent.
  const entry = await deps.journal.get(owner, changeId);
  const head = { ...owner, changeId, at: kept?.askedAt ?? createdAt ?? entry?.sentAt ?? 0 };
  if (!entry) {
    if (!question || !summary) return undefined;
    const { state: outcome, deadline, answer } = question;
    const steps = summary.steps.map(() => stepAsRecorded(undefined));
    return { ...head, summary, outcome, deadline, answer, problem: answer.stoppedBy, steps, resumable: 0 };
  }
  const { steps, resumable } = await recordedSteps(deps, entry);
  const { human, problem, heldUp } = entry.record;
  const stepEntries = steps.map((step) => step.entry);
  const told = { summary: summary ?? summaryOfEntry(entry, stepEntries), answer: { ...question?.answer, human } };
  return { ...head, ...told, outcome: outcomeOf(entry, steps), problem, heldUp, steps, resumable };
}

/** The report with what Fabric shows now. A step that Fabric does not answer for in time stays as it was recorded. */
export async function withStatesNow(
  deps: BrokerDeps,
  report: ChangeReport,
  { account }: ReadBackContext,
  limitMs: number,
): Promise<ChangeReport> {
  const { outcome, summary } = report;
  // A running plan needs the account's requests for itself.
  if (outcome === "running" || !report.steps.some((step) => step.entry)) return report;
  const looking = new AbortController();
  const steps = await Promise.all(
    report.steps.map(async (step) => {
      const now =
        step.entry && (await withinMs(limitMs, stepNow(deps, step.entry, { account, signal: looking.signal })));
      return { ...step, ...now };
    }),
  ).finally(() => looking.abort());
  const entry = summary.isPlan ? await deps.journal.get(report, report.changeId) : steps[0]?.entry;
  return { ...report, steps, outcome: entry ? outcomeOf(entry, steps) : outcome };
}
