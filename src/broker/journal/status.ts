import { HIDDEN } from "../../fabric/secrets.ts";
import { LARGEST_RESULT_BYTES, LONGEST_STRING } from "../../query/result.ts";
import { failureOf, isDeleted, type WriteSummary } from "../../resources/write-summary.ts";
import type { FailureCode } from "../../util/failure-codes.ts";
import type { JsonRecord } from "../../util/json.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { type HumanConfirmation, NOT_ASKED } from "../approval/approval.ts";
import type { BrokerDeps } from "../deps.ts";
import { isLong } from "../plan/brief.ts";
import { inOutline, isOutlined } from "../plan/outlined-status.ts";
import { type PlanProgress, planProgress, type StepStatus } from "../plan/progress.ts";
import { PLAN } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { type ChangeState, isUndecided, type Problem } from "../states.ts";
import { withinMs } from "../time-limit.ts";
import { AFTER_FAILURE, type JournalEntry, type JournalRecord } from "./entry.ts";
import { canBeLookedFor, currentState, type ReadBackContext, reconciled } from "./reconcile.ts";
import { waitingIn, waitingText } from "./waiting.ts";

/** Where a change stands, in the words that every result uses. */
export interface ChangeStatus extends JsonRecord {
  change_id: string;
  change_type?: string;
  state: ChangeState;
  /** `null` when it is not known, or not yet, or only part of a plan was. */
  executed: boolean | null;
  human_confirmation: HumanConfirmation;
  note: string;
  next_step?: string;
  /** `handle` comes with a new service token's UUID. */
  result?: WriteSummary & { handle?: string | null };
  steps?: StepStatus[];
  /** The code of what stopped an accepted change. */
  error?: FailureCode;
}

const PROPOSE_AGAIN = "If the change is still wanted, call fabric_propose_change again.";
export const ASK_LATER = "Call fabric_get_change with this change_id and wait: true.";
const UNDER_WAY = { state: "sending", executed: null, next_step: ASK_LATER } as const;
const NO_ANSWER: HumanConfirmation = { status: "timed_out", detail: "No answer came." };
const FAILED_LATER = "failed_after_acceptance";
// The journal's answer does not need Fabric, so a slow Fabric is not waited for to the end of the call.
const LOOK_LIMIT_MS = 15_000;

const problemFields = (problem: Problem | undefined) => problem && { ...problem.details, error: problem.code };

/** For a proposal with no journal entry, of which nothing has been sent. */
export function statusOfProposal(stored: StoredProposal): ChangeStatus {
  const { changeId, state, content, approval, lease, readAt } = stored;
  // Guard: a proposal's lease is judged as of the read.
  const lapsed = lease.hasLapsed(readAt);
  const human = approval?.human ?? NOT_ASKED;
  const head = { change_id: changeId, change_type: content?.changeType, executed: false, human_confirmation: human };
  const ended = (why: string, more: Partial<ChangeStatus> = {}): ChangeStatus => ({
    ...head,
    state: "not_executed",
    note: `${why} Nothing was sent.`,
    next_step: PROPOSE_AGAIN,
    ...more,
  });
  if (state === "proposed") {
    if (lapsed) return ended("The proposal expired.");
    return { ...head, state, note: "Nothing has been sent.", next_step: "Confirm it with its token." };
  }
  if (state === "asked") {
    if (lapsed) return ended("Nobody answered in time.", { human_confirmation: NO_ANSWER });
    return { ...head, state, note: "Waiting for the person. Nothing has been sent.", next_step: ASK_LATER };
  }
  if (state === "sending") {
    if (lapsed) return ended("The server stopped after the approval.");
    return { ...head, ...UNDER_WAY, note: "Approved, and being checked before it is sent." };
  }
  const problem = approval?.stoppedBy;
  const next_step = problem?.next ?? PROPOSE_AGAIN;
  return ended(problem?.message ?? human.detail, { ...problemFields(problem), next_step });
}

function followUp(record: JournalRecord): string {
  if (canBeLookedFor(record))
    return "fabric_get_change looks for it again; if it stays unknown, a person should check the Equinix portal.";
  return record.kind === "create"
    ? "It cannot be searched for, so a person should check the Equinix portal."
    : "Read the resource to see whether it changed.";
}

function afterAcceptance(
  { kind, result, found }: JournalRecord,
  current: WriteSummary | undefined,
): Pick<ChangeStatus, "note" | "next_step" | "error"> {
  const accepted = found
    ? "No reply came, but the resource was found: it is the only match created since the send."
    : "Fabric accepted the change.";
  // An action's reply is about the action, which can fail while its resource stays well.
  const failure = failureOf(kind, current ?? result) ?? (kind === "action" ? failureOf(kind, result) : undefined);
  if (failure)
    return { error: FAILED_LATER, note: `${accepted} It then failed: ${failure}.`, next_step: AFTER_FAILURE };
  if (isDeleted(current))
    return { note: `${accepted} Somebody has since asked to delete the resource, which is ${current?.state}.` };
  if (current?.waiting) return { note: accepted, next_step: waitingText(current.waiting) };
  const next_step = "Accepted is not yet applied. fabric_get_change shows the resource's state as it settles.";
  return { note: accepted, next_step };
}

/** `current` is the resource as Fabric shows it now, if it was read. */
export function statusOfWrite(entry: JournalEntry, current?: WriteSummary): ChangeStatus {
  const { changeId, changeType, planId, state, sentAt, record } = entry;
  const { target, human, result, problem } = record;
  const head = { change_id: changeId, change_type: changeType, plan_id: planId ?? undefined, target, state };
  const sent = { ...head, human_confirmation: human, result, current, sent_at: new Date(sentAt).toISOString() };
  if (state === "sending") return { ...sent, ...UNDER_WAY, note: "It is being sent." };
  if (state === "executed") return { ...sent, executed: true, ...afterAcceptance(record, current) };
  const failed = { ...sent, ...problemFields(problem) };
  if (state === "rejected") {
    const next_step = problem?.next ?? PROPOSE_AGAIN;
    return { ...failed, executed: false, note: `${problem?.message} Nothing changed.`, next_step };
  }
  const note = `${problem?.message ?? "The server stopped while sending."} The change may have been made, and may be billing.`;
  const next_step = `Do not propose it again yet. ${followUp(record)}`;
  return { ...failed, error: "outcome_unknown", executed: null, note, next_step };
}

/** A result is cut to size, and steps that were cut would be another plan. `resume` alone stands for them all. */
function fitsWhole(steps: unknown): boolean {
  const texts = [...leavesOf(steps)].map(([, value]) => String(value));
  const bytes = Buffer.byteLength(JSON.stringify(steps));
  return bytes < LARGEST_RESULT_BYTES / 2 && texts.every((text) => text.length <= LONGEST_STRING);
}

function statusOfSteps(plan: JournalEntry, { steps, billing, remaining, blocked }: PlanProgress): ChangeStatus {
  const made = steps.filter(({ state }) => state === "executed").length;
  const open = steps.some(({ state }) => isUndecided(state));
  const failed = steps.filter(({ failure }) => failure);
  const head = {
    change_id: plan.changeId,
    change_type: PLAN,
    human_confirmation: plan.record.human,
    waiting: waitingIn(steps, plan.state === "sending"),
    failed_steps: failed.length ? failed.map(({ id }) => id) : undefined,
    steps,
    billing,
  };
  const failures = failed
    .slice(0, isOutlined(plan) ? 1 : undefined)
    .map(({ id, failure }) => ` Step ${id} then failed: ${failure}.`)
    .join("");
  const progress = `${made} of ${steps.length} steps were executed.${failures}`;
  if (made === steps.length) {
    const done = { ...head, state: "executed", executed: true } as const;
    return failures
      ? { ...done, error: FAILED_LATER, note: progress, next_step: AFTER_FAILURE }
      : { ...done, note: `${progress} The last may still be settling.` };
  }
  const { problem, heldUp } = plan.record;
  if (plan.state === "sending")
    return { ...head, ...UNDER_WAY, note: `The plan is running: ${progress}${heldUp ? ` ${heldUp}` : ""}` };

  const advice = [
    open &&
      "A step's outcome is unknown, so it is not among the remaining steps; fabric_get_change with its change_id says more.",
    problem?.next,
    failures && problem?.next !== AFTER_FAILURE && AFTER_FAILURE,
    remaining.length > 0 && "Pass `remaining` to fabric_propose_change to go on.",
    JSON.stringify(remaining).includes(HIDDEN) &&
      `Leave ${HIDDEN} values as they are; if they are refused, give them again.`,
  ];
  return {
    ...head,
    ...problemFields(problem),
    failed: undefined,
    error: "plan_stopped",
    cause: problem?.code ?? "server_stopped",
    state: "stopped",
    executed: made === 0 && !open ? false : null,
    changed: made > 0 || (open ? null : false),
    note: `${problem?.message ?? "The server stopped while the plan was running."} ${progress} Nothing was undone.`,
    remaining: remaining.length
      ? {
          change_type: PLAN,
          spec: { resume: plan.changeId, steps: !isOutlined(plan) && fitsWhole(remaining) ? remaining : undefined },
        }
      : undefined,
    blocked_steps: blocked.length ? blocked : undefined,
    next_step: advice.filter(Boolean).join(" ") || undefined,
  };
}

async function statusOfPlan(deps: BrokerDeps, plan: JournalEntry, fabric?: ReadBackContext): Promise<ChangeStatus> {
  // Reading back hundreds of steps at every poll would take the turns of the plan itself.
  const isBusy = plan.state === "sending" && isLong(plan.record.steps ?? []);
  const progress = await planProgress(deps, plan, isBusy ? undefined : fabric);
  const status = statusOfSteps(plan, progress);
  return isOutlined(plan) ? inOutline(status, plan, progress) : status;
}

async function statusNow(deps: BrokerDeps, recorded: JournalEntry, fabric?: ReadBackContext): Promise<ChangeStatus> {
  if (recorded.changeType === PLAN) return statusOfPlan(deps, recorded, fabric);
  if (!fabric) return statusOfWrite(recorded);
  const entry = await reconciled(deps, recorded, fabric);
  return statusOfWrite(entry, await currentState(deps, entry, fabric));
}

/** Given `fabric`, it also looks again for what is unknown, and reads back what was changed. */
export async function statusOfEntry(
  deps: BrokerDeps,
  recorded: JournalEntry,
  fabric?: ReadBackContext,
  msLeft = Infinity,
) {
  if (!fabric) return statusNow(deps, recorded);
  const looking = new AbortController();
  const signal = AbortSignal.any([looking.signal, fabric.signal ?? looking.signal]);
  const looked = await withinMs(
    Math.min(LOOK_LIMIT_MS, msLeft),
    statusNow(deps, recorded, { account: fabric.account, signal }),
  );
  if (looked) return looked;
  looking.abort();
  // The entry is read again, since a write can have been answered, or its resource found, in the meantime.
  const status = await statusNow(deps, (await deps.journal.get(recorded, recorded.changeId)) ?? recorded);
  const note = `${status.note} This is from the journal alone: Fabric did not say in time how things stand now.`;
  return { partial: true, ...status, note };
}

/**
 * The journal is written before anything leaves, so a change with no entry has not been sent. The entry is looked for
 * at every endpoint, since the operator can have changed that since.
 */
export async function statusOf(deps: BrokerDeps, stored: StoredProposal, fabric?: ReadBackContext) {
  // Guard: the journal has the last word on a change.
  const entry = await deps.journal.get({ person: stored.person }, stored.changeId);
  return entry ? statusOfEntry(deps, entry, fabric) : statusOfProposal(stored);
}
