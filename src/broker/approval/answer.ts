import type { BrokerDeps } from "../deps.ts";
import { execute } from "../execute/execute.ts";
import type { Approved } from "../execute/recheck.ts";
import { type ChangeStatus, statusOfProposal } from "../journal/status.ts";
import { Lease } from "../lease.ts";
import type { Problem } from "../states.ts";
import { type Approval, CALL_CANCELLED, type HumanConfirmation } from "./approval.ts";

// From the claim to the journal entry: long enough for a few slow reads.
const CLAIM_MS = 120_000;
const EXPIRED: Problem = { code: "proposal_expired", message: "The proposal expired while the person was deciding." };

export interface Answer extends Pick<Approved, "stored" | "proposal" | "account" | "signal"> {
  /** The open question. */
  asked: Approval;
  /** An answer counts only where its question was put: on the review page, or in the client. */
  onPage: boolean;
  nonce?: string;
  human: HumanConfirmation;
  /** Whether the answer, or the operator's setting in its place, says to go ahead. */
  goAhead: boolean;
}

/** An answer that has been recorded, and what will come of it. */
type TakenAnswer = { outcome: Promise<ChangeStatus> };

/** Acts on the answer to an open question. Gives nothing if the question is no longer open: there is one answer, once. */
export async function takeAnswer(deps: BrokerDeps, answer: Answer): Promise<TakenAnswer | undefined> {
  const { stored, proposal, asked, onPage, nonce, account, signal } = answer;
  const question = new Lease(asked.answerBy ?? 0);
  // Guard: a late answer is not taken.
  const late = question.hasLapsed();
  let human = answer.human;
  if (signal.aborted) human = CALL_CANCELLED;
  else if (late && human.status !== "timed_out") human = { status: "timed_out", detail: "The answer came too late." };
  const wanted = answer.goAhead && human === answer.human;
  // Guard: a proposal can expire during the form.
  const expired = wanted && new Lease(stored.expiresAt).hasLapsed();
  const approval = { ...asked, human, answeredAt: Date.now(), stoppedBy: expired ? EXPIRED : undefined };
  const answered = { from: "asked", onPage, approval, redeemNonce: nonce } as const;

  if (!wanted || expired) {
    const closed = await deps.proposals.move(stored.changeId, { ...answered, to: "not_executed" });
    const outcome = Promise.resolve(statusOfProposal({ ...stored, state: "not_executed", approval }));
    return closed ? { outcome } : undefined;
  }
  const lease = Lease.lasting(CLAIM_MS);
  if (!(await deps.proposals.move(stored.changeId, { ...answered, to: "sending", lease }))) return undefined;
  // Another replica may already have reported that nobody answered.
  // Guard: a claim that lands after the question lapsed is void.
  if (question.hasLapsed()) lease.forfeit();
  const owner = { person: stored.person, endpoint: proposal.endpoint };
  return { outcome: execute(deps, { stored, proposal, approval, lease, owner, account, signal }) };
}
