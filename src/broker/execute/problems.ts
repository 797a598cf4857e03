import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import type { Problem } from "../states.ts";

export const PROPOSE_AGAIN = "Propose it again, so that the person sees how things stand now.";

export function storeUnavailable(deps: BrokerDeps, error: unknown): Failure {
  deps.log.error({ err: error }, "the database did not answer");
  return new Failure("store_unavailable", "The server's database did not answer.");
}

export function unjournalled(deps: BrokerDeps, error: unknown): Failure {
  deps.log.error({ err: error }, "could not write the journal");
  return new Failure("journal_unavailable", "The journal could not be written, so nothing was sent.", {
    next: "Tell the operator.",
  });
}

/** Why something was not sent, in a form that can be stored. */
export function problemOf(error: unknown, deps: BrokerDeps, signal?: AbortSignal): Problem {
  if (error instanceof Failure)
    return { code: error.code, message: error.message, next: error.next, details: error.details };
  if (deps.stopping.aborted) return { code: "server_stopping", message: "The server was shutting down." };
  if (signal?.aborted) return { code: "call_cancelled", message: "The call was cancelled." };
  deps.log.error({ err: error }, "a change failed before it was sent");
  return { code: "internal_error", message: "The server failed before sending. Its log has the cause." };
}
