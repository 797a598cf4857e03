import type { Assessment, Risk } from "../../network/impact.ts";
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
  tone?: "danger" | "warning";
  /** True where the lines are the request itself, which reads best in a fixed-width font. */
  exact?: boolean;
  lines: string[];
}

export const TONES: Record<Risk, ReviewSection["tone"]> = {
  outage: "danger",
  unknown: "warning",
  caution: "warning",
  none: undefined,
};

/** What a form asks a person to approve. A link to a review page carries its lead. */
export interface Review extends Partial<Pick<Assessment, "risk" | "impact">> {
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
