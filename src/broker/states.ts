import type { FailureCode } from "../util/failure-codes.ts";
import type { JsonRecord } from "../util/json.ts";

/**
 * The life of a change: each state, and those that can follow it. The proposal store holds a change until the journal
 * has its entry, and the journal from then on. Both refuse any other move.
 */
const TRANSITIONS = {
  proposed: ["asked", "not_executed"],
  // It stays `asked` while the address of its review page is recorded.
  asked: ["asked", "sending", "not_executed"],
  sending: ["executed", "rejected", "outcome_unknown", "stopped", "not_executed"],
  // A create can be found later, and a sender that was taken for dead can still report.
  outcome_unknown: ["executed", "rejected"],
  // Only a plan stops. One that was taken for dead can still add why, or find that its last step went through.
  stopped: ["stopped", "executed"],
  executed: [],
  rejected: [],
  not_executed: [],
} as const;

export type ChangeState = keyof typeof TRANSITIONS;

/** A move that the table allows. */
export type Transition<From extends ChangeState> = {
  [State in From]: { from: State; to: (typeof TRANSITIONS)[State][number] };
}[From];

export const canMove = (from: ChangeState, to: ChangeState) => TRANSITIONS[from].some((next) => next === to);

/** Whether a write has left, or is about to, and what came of it is not known. */
export const isUndecided = (state?: ChangeState | "not_sent") => state === "sending" || state === "outcome_unknown";

/** Why a change did not reach `executed`, as it is stored. */
export interface Problem {
  code: FailureCode;
  message: string;
  next?: string;
  details?: JsonRecord;
}
