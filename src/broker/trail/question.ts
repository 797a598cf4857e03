import type { Tables } from "../../store/tables.ts";
import type { Approval } from "../approval/approval.ts";
import type { Lease } from "../lease.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";

export type QuestionState = Tables["questions"]["state"];

/** What the audit trail keeps of an answer. This is a stored format, and it holds no secret. */
export interface KeptAnswer extends Pick<Approval, "human" | "stoppedBy" | "answeredAt"> {
  /** Whether the person gave it on a review page. Any other answer is the client's report. */
  inBrowser?: boolean;
}

/** How a question stands. Like a proposal's state, it holds only while the journal has no entry for the change. */
export interface AskedQuestion {
  state: QuestionState;
  /** When `waiting` or `running` lapses. */
  deadline: number;
  answer: KeptAnswer;
}

/** What a question reads as once its deadline has passed. */
export const WHEN_LAPSED = { waiting: "expired", running: "blocked" } as const;

function endingOf({ human, stoppedBy }: Approval): QuestionState {
  if (stoppedBy?.code === "proposal_expired" || human.status === "timed_out") return "expired";
  const cause = stoppedBy?.code ?? human.status;
  if (cause === "grant_ended" || cause === "call_cancelled") return "withdrawn";
  if (stoppedBy) return "blocked";
  return human.status === "declined" ? "declined" : "unanswered";
}

export function questionOf(state: StoredProposal["state"], approval: Approval, lease?: Lease): AskedQuestion {
  const { human, stoppedBy, answeredAt, answeredIn, answerBy } = approval;
  const answer = { human, stoppedBy, answeredAt, inBrowser: answeredIn !== undefined };
  if (state === "not_executed") return { state: endingOf(approval), deadline: 0, answer };
  return { state: state === "sending" ? "running" : "waiting", deadline: lease?.until ?? answerBy ?? 0, answer };
}

export function asOf(readAt: number, question: AskedQuestion): AskedQuestion {
  const { state, deadline } = question;
  const hasLapsed = (state === "waiting" || state === "running") && deadline <= readAt;
  return hasLapsed ? { ...question, state: WHEN_LAPSED[state] } : question;
}
