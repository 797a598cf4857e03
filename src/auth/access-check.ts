import type { Account } from "../fabric/client/account.ts";
import { abortable } from "../util/abortable.ts";
import { Failure } from "../util/failure.ts";

// The request for a token goes on after this, so whoever tries again finds its answer.
const LONGEST_WAIT_MS = 5000;

/**
 * Getting a Fabric token is how we learn that a person still has access. This waits for one if it is due, and gives
 * the reason if there is none.
 */
export async function checkAccess(account: Account): Promise<string | undefined> {
  const timeUp = AbortSignal.timeout(LONGEST_WAIT_MS);
  try {
    await abortable(account.renewTokenIfDue(), timeUp);
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    if (error === timeUp.reason) return `No answer came within ${LONGEST_WAIT_MS / 1000} seconds.`;
    throw error;
  }
}
