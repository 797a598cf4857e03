import { setTimeout as sleep } from "node:timers/promises";
import type { Account } from "../../fabric/client/account.ts";
import { PLAN } from "../../store/journal.ts";
import { ASK_LATER, type Status, statusOf, statusOfProposal, statusOfWrite } from "../journal/status.ts";
import { startPlan } from "../plan/run.ts";
import {
  type BrokerDeps,
  CALL_CANCELLED,
  type HumanConfirmation,
  type Problem,
  type Progress,
  type Proposal,
  type Stored,
} from "../proposal.ts";
import { withinMs } from "../time-limit.ts";
import { type Approved, problemOf, recheck, sendStep } from "./send.ts";

// From the claim to the journal entry: long enough for a few slow reads.
const CLAIM_MS = 120_000;
// Hosts give a call 60 seconds. This leaves room for a slow database before it.
const ANSWER_WITHIN_MS = 40_000;

/** Well inside the 60 seconds that hosts give a call. */
export const briefWaitMs = ({ settings }: BrokerDeps) => Math.min(20_000, settings.elicitTimeoutMs);

export interface Answer {
  stored: Stored;
  proposal: Proposal;
  /** The open question. */
  asked: Progress;
  from: "asked" | "waiting";
  nonce?: string;
  human: HumanConfirmation;
  /** Whether the answer, or the operator's setting in its place, says to go ahead. */
  goAhead: boolean;
  account: Account;
  signal: AbortSignal;
}

function tracked<T>({ inFlight }: BrokerDeps, work: Promise<T>): Promise<T> {
  inFlight.add(work);
  return work.finally(() => inFlight.delete(work));
}

async function executePlan(parts: BrokerDeps, approved: Approved, leaseUntil: number): Promise<() => Promise<Status>> {
  approved.signal.throwIfAborted();
  const finished = tracked(parts, (await startPlan(parts, approved, leaseUntil)).finished);
  return async () => {
    await Promise.race([finished, sleep(briefWaitMs(parts), undefined, { ref: false })]);
    return statusOf(parts, approved.stored, approved.owner.endpoint, { account: approved.account });
  };
}

async function executeOne(parts: BrokerDeps, approved: Approved, leaseUntil: number): Promise<() => Promise<Status>> {
  const [step] = approved.proposal.steps;
  if (!step) throw new Error("A proposal has a step.");
  await recheck(parts, approved, step);
  const place = { changeId: approved.stored.changeId, planId: null, stillOurs: async () => Date.now() < leaseUntil };
  const { entry, createdId } = await sendStep(parts, approved, step, place);
  const status = statusOfWrite(entry);
  // The one result that shows a service token's UUID. Everything stored has its handle.
  const isNewToken = createdId !== undefined && createdId !== entry.resourceId;
  const result = isNewToken ? { ...status.result, uuid: createdId, handle: entry.resourceId } : status.result;
  const cancellation = approved.signal.aborted
    ? { requested_after_send: true, note: "A write that has left cannot be called back." }
    : undefined;
  return async () => ({ ...status, result, cancellation });
}

async function execute(parts: BrokerDeps, approved: Approved, asked: Progress, leaseUntil: number): Promise<Status> {
  const { stored, proposal, human, signal } = approved;
  let stoppedBy: Problem | undefined;
  const report = await (proposal.changeType === PLAN ? executePlan : executeOne)(parts, approved, leaseUntil).catch(
    (error) => {
      stoppedBy = problemOf(error, parts, signal);
    },
  );
  const progress = { ...asked, human, stoppedBy };
  await parts.proposals
    .move(stored.changeId, { from: "sending", to: "done", progress })
    .catch((error) => parts.log.error({ err: error, change_id: stored.changeId }, "could not close a proposal"));
  return report ? report() : statusOfProposal({ ...stored, state: "done", progress });
}

/** Gives the outcome if it comes in time. Otherwise the change goes on, and the end of the call no longer cancels it. */
async function executeBriefly(
  parts: BrokerDeps,
  approved: Approved,
  asked: Progress,
  leaseUntil: number,
): Promise<Status> {
  const { stored, proposal, human, signal } = approved;
  const cancelled = new AbortController();
  const cancel = () => cancelled.abort(signal.reason);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  const executing = tracked(parts, execute(parts, { ...approved, signal: cancelled.signal }, asked, leaseUntil));
  const status = await withinMs(ANSWER_WITHIN_MS, executing).finally(() => signal.removeEventListener("abort", cancel));
  return (
    status ?? {
      change_id: stored.changeId,
      change_type: proposal.changeType,
      state: "sending",
      executed: null,
      human_confirmation: human,
      note: "The change is approved and still running, as Fabric is slow to answer. It goes on after this call.",
      next_step: `Do not propose it again. ${ASK_LATER}`,
    }
  );
}

/** Acts on the answer to an open question. Gives nothing if the question is no longer open: there is one answer, once. */
export async function takeAnswer(parts: BrokerDeps, answer: Answer): Promise<Status | undefined> {
  const { stored, proposal, asked, from, nonce, account, signal } = answer;
  const late = Date.now() >= (asked.answerBy ?? 0);
  let human = answer.human;
  if (signal.aborted) human = CALL_CANCELLED;
  else if (late && human.status !== "timed_out") human = { status: "timed_out", detail: "The answer came too late." };
  const wanted = answer.goAhead && human === answer.human;
  const expired = wanted && Date.now() >= stored.expiresAt;

  if (!wanted || expired) {
    const progress = {
      ...asked,
      human,
      stoppedBy: expired
        ? { code: "proposal_expired" as const, message: "The proposal expired while the person was deciding." }
        : undefined,
    };
    const closed = await parts.proposals.move(stored.changeId, { from, to: "done", progress, redeemNonce: nonce });
    return closed ? statusOfProposal({ ...stored, state: "done", progress }) : undefined;
  }
  const leaseUntil = Date.now() + CLAIM_MS;
  if (
    !(await parts.proposals.move(stored.changeId, {
      from,
      to: "sending",
      progress: { ...asked, human },
      redeemNonce: nonce,
      leaseUntil,
    }))
  )
    return undefined;
  // A claim that landed after the question lapsed is void: others may have said that nobody answered.
  const heldUntil = Date.now() < (asked.answerBy ?? 0) ? leaseUntil : 0;
  const owner = { person: stored.person, endpoint: proposal.endpoint };
  const approved = { stored, proposal, owner, account, human, twinsShown: asked.twinsShown ?? [], signal };
  return executeBriefly(parts, approved, asked, heldUntil);
}
