import { HIDDEN } from "../../fabric/secrets.ts";
import { LARGEST_RESULT_BYTES, LONGEST_STRING } from "../../query/result.ts";
import { PLAN } from "../../store/journal.ts";
import type { FailureCode } from "../../util/failure-codes.ts";
import { type JsonRecord, leavesOf } from "../../util/json.ts";
import { planProgress } from "../plan/progress.ts";
import {
  type BrokerDeps,
  type Entry,
  type HumanConfirmation,
  type JournalRecord,
  NOT_ASKED,
  type Problem,
  type Stored,
} from "../proposal.ts";
import { withinMs } from "../time-limit.ts";
import { AFTER_FAILURE, failureOf, isDeleted } from "./failed-resource.ts";
import { canBeLookedFor, currentState, type ReadBackContext, reconciled } from "./reconcile.ts";

export type ChangeState = "proposed" | "asked" | "not_executed" | Entry["state"];

/** Where a change stands, in the words that every result uses. */
export interface Status extends JsonRecord {
  change_id: string;
  change_type?: string;
  state: ChangeState;
  /** `null` when it is not known, or not yet, or only part of a plan was. */
  executed: boolean | null;
  human_confirmation: HumanConfirmation;
  note: string;
  next_step?: string;
  result?: JsonRecord;
  /** The code of what stopped an accepted change. */
  error?: FailureCode;
}

const PROPOSE_AGAIN = "If the change is still wanted, call fabric_propose_change again.";
export const ASK_LATER = "Call fabric_get_change with this change_id for the outcome.";
const FAILED_LATER = "failed_after_acceptance";
// The journal's answer does not need Fabric, so a slow Fabric is not waited for to the end of the call.
const LOOK_LIMIT_MS = 15_000;

function problemFields(problem: Problem | undefined) {
  return problem && { ...problem.details, error: problem.code };
}

/** For a proposal with no journal entry, of which nothing has been sent. */
export function statusOfProposal(stored: Stored): Status {
  const { changeId, state, content, progress, expiresAt, leaseUntil, readAt: now } = stored;
  const human = progress?.human ?? NOT_ASKED;
  const head = { change_id: changeId, change_type: content?.changeType, executed: false, human_confirmation: human };
  const ended = (why: string, more: Partial<Status> = {}): Status => ({
    ...head,
    state: "not_executed",
    note: `${why} Nothing was sent.`,
    next_step: PROPOSE_AGAIN,
    ...more,
  });
  if (state === "proposed") {
    return now < expiresAt
      ? { ...head, state, note: "Nothing has been sent.", next_step: "Confirm it with its token." }
      : ended("The proposal expired.");
  }
  if (state === "asked" || state === "waiting") {
    if (now < (progress?.answerBy ?? 0))
      return { ...head, state: "asked", note: "Waiting for the person. Nothing has been sent.", next_step: ASK_LATER };
    return ended("Nobody answered in time.", {
      human_confirmation: { status: "timed_out", detail: "No answer came." },
    });
  }
  if (state === "sending") {
    if (now < (leaseUntil ?? 0))
      return {
        ...head,
        state,
        executed: null,
        note: "Approved, and being checked before it is sent.",
        next_step: ASK_LATER,
      };
    return ended("The server stopped after the approval.");
  }
  const problem = progress?.stoppedBy;
  return ended(problem?.message ?? human.detail, {
    ...problemFields(problem),
    next_step: problem?.next ?? PROPOSE_AGAIN,
  });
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
  current: JsonRecord | undefined,
): Pick<Status, "note" | "next_step" | "error"> {
  const accepted = found
    ? "No reply came, but the resource was found: it is the only match created since the send."
    : "Fabric accepted the change.";
  // An action's reply is about the action, which can fail while its resource stays well.
  const failure = failureOf(kind, current ?? result) ?? (kind === "action" ? failureOf(kind, result) : undefined);
  if (failure)
    return { error: FAILED_LATER, note: `${accepted} It then failed: ${failure}.`, next_step: AFTER_FAILURE };
  if (isDeleted(current))
    return { note: `${accepted} Somebody has since asked to delete the resource, which is ${current?.state}.` };
  return {
    note: accepted,
    next_step: "Accepted is not yet applied. fabric_get_change shows the resource's state as it settles.",
  };
}

/** `current` is the resource as Fabric shows it now, if it was read. */
export function statusOfWrite(entry: Entry, current?: JsonRecord): Status {
  const { changeId, changeType, planId, state, sentAt, record } = entry;
  const { target, human, result, problem } = record;
  const head = {
    change_id: changeId,
    change_type: changeType,
    plan_id: planId ?? undefined,
    target,
    state,
    human_confirmation: human,
    result,
    current,
  };
  const sent = { ...head, sent_at: new Date(sentAt).toISOString() };
  if (state === "sending") return { ...sent, executed: null, note: "It is being sent.", next_step: ASK_LATER };
  if (state === "executed") return { ...sent, executed: true, ...afterAcceptance(record, current) };
  if (state === "rejected") {
    return {
      ...sent,
      ...problemFields(problem),
      executed: false,
      note: `${problem?.message} Nothing changed.`,
      next_step: problem?.next ?? PROPOSE_AGAIN,
    };
  }
  return {
    ...sent,
    ...problemFields(problem),
    error: "outcome_unknown",
    executed: null,
    note: `${problem?.message ?? "The server stopped while sending."} The change may have been made, and may be billing.`,
    next_step: `Do not propose it again yet. ${followUp(record)}`,
  };
}

/** A result is cut to size, and steps that were cut would be another plan. `resume` alone stands for them all. */
function fitsWhole(steps: unknown): boolean {
  const texts = [...leavesOf(steps)].map(([, value]) => String(value));
  return (
    Buffer.byteLength(JSON.stringify(steps)) < LARGEST_RESULT_BYTES / 2 &&
    texts.every((text) => text.length <= LONGEST_STRING)
  );
}

async function statusOfPlan(parts: BrokerDeps, plan: Entry, looker: ReadBackContext | undefined): Promise<Status> {
  const { steps, entries, billing, failed, remaining, blocked } = await planProgress(parts, plan, looker);
  const made = entries.filter((entry) => entry.state === "executed").length;
  const open = entries.some((entry) => entry.state === "sending" || entry.state === "outcome_unknown");
  const head = {
    change_id: plan.changeId,
    change_type: PLAN,
    human_confirmation: plan.record.human,
    failed_steps: failed.length ? failed.map(({ id }) => id) : undefined,
    steps,
    billing,
  };
  const failures = failed.map(({ id, failure }) => ` Step ${id} then failed: ${failure}.`).join("");
  const progress = `${made} of ${steps.length} steps were executed.${failures}`;
  if (made === steps.length) {
    const done = { ...head, state: "executed", executed: true } as const;
    return failures
      ? { ...done, error: FAILED_LATER, note: progress, next_step: AFTER_FAILURE }
      : { ...done, note: `${progress} The last may still be settling.` };
  }
  if (plan.state === "sending")
    return {
      ...head,
      state: "sending",
      executed: null,
      note: `The plan is running: ${progress}`,
      next_step: ASK_LATER,
    };

  const { problem } = plan.record;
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
      ? { change_type: PLAN, spec: { resume: plan.changeId, steps: fitsWhole(remaining) ? remaining : undefined } }
      : undefined,
    blocked_steps: blocked.length ? blocked : undefined,
    next_step: advice.filter(Boolean).join(" ") || undefined,
  };
}

async function statusNow(parts: BrokerDeps, recorded: Entry, looker?: ReadBackContext): Promise<Status> {
  if (recorded.changeType === PLAN) return statusOfPlan(parts, recorded, looker);
  if (!looker) return statusOfWrite(recorded);
  const entry = await reconciled(parts, recorded, looker);
  return statusOfWrite(entry, await currentState(parts, entry, looker));
}

/** With a `looker`, it also looks again for what is unknown, and reads back what was changed. */
export async function statusOfEntry(parts: BrokerDeps, recorded: Entry, looker?: ReadBackContext): Promise<Status> {
  if (!looker) return statusNow(parts, recorded);
  const looking = new AbortController();
  const signal = AbortSignal.any([looking.signal, looker.signal ?? looking.signal]);
  const looked = await withinMs(LOOK_LIMIT_MS, statusNow(parts, recorded, { account: looker.account, signal }));
  if (looked) return looked;
  looking.abort();
  // The entry is read again, since a write can have been answered, or its resource found, in the meantime.
  const status = await statusNow(parts, (await parts.journal.get(recorded, recorded.changeId)) ?? recorded);
  const note = `${status.note} This is from the journal alone: Fabric did not say in time how things stand now.`;
  return { partial: true, ...status, note };
}

/** The journal has the last word, since it is written before anything leaves. */
export async function statusOf(
  parts: BrokerDeps,
  stored: Stored,
  endpoint: string,
  looker?: ReadBackContext,
): Promise<Status> {
  const entry = await parts.journal.get({ person: stored.person, endpoint }, stored.changeId);
  return entry ? statusOfEntry(parts, entry, looker) : statusOfProposal(stored);
}
