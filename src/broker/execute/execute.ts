import { setTimeout as sleep } from "node:timers/promises";
import type { BrokerDeps } from "../deps.ts";
import { ASK_LATER, type ChangeStatus, statusOf, statusOfProposal, statusOfWrite } from "../journal/status.ts";
import { startPlan } from "../plan/run.ts";
import { PLAN } from "../propose/proposal.ts";
import type { Problem } from "../states.ts";
import { withinMs } from "../time-limit.ts";
import { problemOf } from "./problems.ts";
import { type Approved, recheck, recheckRisk } from "./recheck.ts";
import { sendStep } from "./send.ts";

// Hosts give a call 60 seconds. This leaves room for a slow database before it.
const ANSWER_WITHIN_MS = 40_000;

/** Well inside the 60 seconds that hosts give a call. */
export const briefWaitMs = ({ settings }: BrokerDeps) => Math.min(20_000, settings.elicitTimeoutMs);

/** Shutting down waits for this work. */
function tracked<T>({ inFlight }: BrokerDeps, work: Promise<T>): Promise<T> {
  inFlight.add(work);
  return work.finally(() => inFlight.delete(work));
}

/** Ends a change of which nothing was sent. */
async function notExecuted(deps: BrokerDeps, { stored, approval }: Approved, stoppedBy: Problem) {
  const ended = { ...approval, stoppedBy };
  await deps.proposals
    .move(stored.changeId, { from: "sending", to: "not_executed", approval: ended })
    .catch((error) => deps.log.error({ err: error, change_id: stored.changeId }, "could not close a proposal"));
  return statusOfProposal({ ...stored, state: "not_executed", approval: ended });
}

// Each of these throws only while nothing has been sent, and gives a function that reports the outcome.

async function executePlan(deps: BrokerDeps, approved: Approved): Promise<() => Promise<ChangeStatus>> {
  // Guard: a call that is cancelled before its plan starts sends nothing.
  approved.signal.throwIfAborted();
  const finished = tracked(deps, (await startPlan(deps, approved)).finished);
  return async () => {
    await Promise.race([finished, sleep(briefWaitMs(deps), undefined, { ref: false })]);
    return statusOf(deps, approved.stored, { account: approved.account });
  };
}

async function executeOne(deps: BrokerDeps, approved: Approved): Promise<() => Promise<ChangeStatus>> {
  const [step] = approved.proposal.steps;
  if (!step) throw new Error("A proposal has a step.");
  const rechecked = await recheck(deps, approved, step);
  // Guard: a change that has become riskier is not sent.
  await recheckRisk(approved, step, rechecked);
  const place = { changeId: approved.stored.changeId, planId: null };
  const { entry, createdId } = await sendStep(deps, approved, step, place);
  const status = statusOfWrite(entry);
  // The one result that shows a service token's UUID. Everything stored has its handle.
  const isNewToken = createdId !== undefined && createdId !== entry.resourceId;
  const result = isNewToken ? { ...status.result, uuid: createdId, handle: entry.resourceId } : status.result;
  const cancellation = approved.signal.aborted
    ? { requested_after_send: true, note: "A write that has left cannot be called back." }
    : undefined;
  return async () => ({ ...status, result, cancellation });
}

/** Gives the outcome if it comes in time. Otherwise the change goes on, and the end of the call no longer cancels it. */
export async function execute(deps: BrokerDeps, approved: Approved): Promise<ChangeStatus> {
  const { stored, proposal, approval, signal } = approved;
  const cancelled = new AbortController();
  const cancel = () => cancelled.abort(signal.reason);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  const start = proposal.changeType === PLAN ? executePlan : executeOne;
  const executing = start(deps, { ...approved, signal: cancelled.signal }).then(
    (report) => report(),
    (error) => notExecuted(deps, approved, problemOf(error, deps, cancelled.signal)),
  );
  const status = await withinMs(ANSWER_WITHIN_MS, tracked(deps, executing)).finally(() =>
    signal.removeEventListener("abort", cancel),
  );
  return (
    status ?? {
      change_id: stored.changeId,
      change_type: proposal.changeType,
      state: "sending",
      executed: null,
      human_confirmation: approval.human,
      note: "The change is approved and still running, as Fabric is slow to answer. It goes on after this call.",
      next_step: `Do not propose it again. ${ASK_LATER}`,
    }
  );
}
