import type { Problem } from "../states.ts";

/** What came of asking the person. */
export interface HumanConfirmation {
  status:
    | "accepted"
    | "declined"
    | "cancelled"
    | "timed_out"
    | "failed"
    | "unsupported_by_client"
    | "call_cancelled"
    | "pending"
    | "not_asked";
  detail: string;
}

export const NOT_ASKED: HumanConfirmation = { status: "not_asked", detail: "Nobody was asked." };
export const CALL_CANCELLED: HumanConfirmation = { status: "call_cancelled", detail: "The call was cancelled." };

export interface ReviewSection {
  heading: string;
  lines: string[];
}

/** What a form shows. One that release 0.1.0 stored may have no `lead`. */
export interface Review {
  lead?: string[];
  title: string;
  sections: ReviewSection[];
}

/** The question that is open, or how it ended. This is a stored format. */
export interface Approval {
  human: HumanConfirmation;
  /** When the open question lapses. */
  answerBy?: number;
  /** The duplicate creates that the person was shown. */
  twinsShown?: string[];
  /** Where the review page is. */
  url?: string;
  answeredAt?: number;
  /** For an answer on a review page, the hash of that browser's secret. */
  answeredIn?: string;
  /** A service token that the change made, for that browser to show. */
  newToken?: { uuid?: string; shownUntil: number };
  /** Why an accepted change was not sent. */
  stoppedBy?: Problem;
}
