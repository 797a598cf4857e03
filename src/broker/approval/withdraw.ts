import type { BrokerDeps } from "../deps.ts";
import type { Problem } from "../states.ts";
import type { HumanConfirmation } from "./approval.ts";

const WITHDRAWN: HumanConfirmation = { status: "cancelled", detail: "The question was withdrawn." };
const GRANT_ENDED: Problem = {
  code: "grant_ended",
  message: "The client's access was revoked or has ended.",
  next: "Sign in again.",
};

/** Closes the open questions of clients that no longer have access: one person's, or everyone's. */
export async function withdrawRevoked({ proposals, accessOf }: BrokerDeps, person?: string): Promise<void> {
  for (const { changeId, grantId, onPage, approval, lease } of await proposals.asked(person)) {
    if (lease.hasLapsed() || (await accessOf(grantId))) continue;
    const closed = { ...approval, human: WITHDRAWN, stoppedBy: GRANT_ENDED };
    await proposals.move(changeId, { from: "asked", to: "not_executed", onPage, approval: closed });
  }
}
