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
