import { Failure } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import type { ChangeStatus } from "../journal/status.ts";
import type { Proposal } from "../propose/proposal.ts";
import type { ChangeState } from "../states.ts";
import { NOT_ASKED } from "./approval.ts";

/** A confirm's result also gives the state in these coarser words. */
const PHASES: Record<ChangeState, string> = {
  proposed: "not_executed",
  asked: "pending",
  sending: "running",
  executed: "executed",
  rejected: "not_executed",
  not_executed: "not_executed",
  outcome_unknown: "outcome_unknown",
  stopped: "stopped",
};

/** `null` is a check that was not reached. */
function checks(exists: boolean, not_expired: boolean | null, unused: boolean | null, matches: boolean | null) {
  return { proposal_exists: exists, not_expired, not_previously_used: unused, spec_matches_binding: matches };
}

function fieldsOf(status: ChangeStatus, proposal: Proposal | undefined) {
  const hashes = { request_sha256: proposal?.requestSha256, spec_sha256: proposal?.specSha256 };
  return { phase: PHASES[status.state], ...status, ...hashes, token_state: "consumed" };
}

/** A refusal by a person is an answer. An accepted change that did not go through is an error. */
export function confirmResult(status: ChangeStatus, proposal: Proposal): JsonRecord {
  const confirm_checks = checks(true, status.error !== "proposal_expired", true, true);
  const result = { ...fieldsOf(status, proposal), confirm_checks };
  if (status.error)
    throw new Failure(status.error, status.note, { details: { changed: status.executed, ...result, note: undefined } });
  return result;
}

/** `executed` is the change's recorded outcome, so that nobody orders it again in the belief that it failed. */
export function repeatedConfirm(status: ChangeStatus, proposal?: Proposal): Failure {
  const confirm_checks = checks(proposal !== undefined, null, false, proposal ? true : null);
  const details = { ...fieldsOf(status, proposal), confirm_checks, error: "token_already_used", changed: false };
  const message = "This token was already used, so this call sent nothing. The fields below are the recorded outcome.";
  return new Failure("token_already_used", message, { details });
}

const TOKEN_FAILURES = {
  unknown_token: "This client has no proposal with that token. On stdio, proposals end with the server process.",
  proposal_expired: "The proposal is more than 10 minutes old.",
  proposal_altered: "The stored proposal no longer matches what was proposed.",
};

export function tokenFailure(code: keyof typeof TOKEN_FAILURES, changeId?: string, unused = true): Failure {
  const confirm_checks = {
    unknown_token: checks(false, null, null, null),
    proposal_expired: checks(true, false, unused, true),
    proposal_altered: checks(true, null, unused, false),
  }[code];
  return new Failure(code, TOKEN_FAILURES[code], {
    next: "This call sent nothing. fabric_get_change lists what has been sent; if the change is not there, propose it again.",
    details: {
      phase: "not_executed",
      executed: false,
      change_id: changeId,
      human_confirmation: NOT_ASKED,
      confirm_checks,
      token_state: code === "unknown_token" ? "unknown" : "consumed",
    },
  });
}
