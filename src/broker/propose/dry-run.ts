import { operationOf } from "../../fabric/catalogue.ts";
import type { Account } from "../../fabric/client/account.ts";
import { Writer } from "../../fabric/client/writer.ts";
import { summaryOf } from "../../resources/read-back.ts";
import type { Owner } from "../../store/journal.ts";
import { Failure } from "../../util/failure.ts";
import { type JsonRecord, textAt } from "../../util/json.ts";
import type { BrokerDeps, Entry, JournalRecord, Step } from "../proposal.ts";
import { fingerprintOf, maskedFor, requestForModel } from "../shown.ts";
import { changeIdOf, newToken } from "../token.ts";

export const hasDryRun = (step: Step) => operationOf(step.call.operation).dryRun === true;

/** The journal entry for a step that is about to leave, or may have. */
export function entryFor(
  step: Step,
  head: Owner & Pick<Entry, "changeId" | "planId" | "deadline">,
  about: Pick<JournalRecord, "human" | "client">,
): Entry {
  const { changeType, resource, kind, price } = step;
  const record = {
    ...about,
    resource,
    kind,
    target: maskedFor(step, step.target),
    request: requestForModel(step),
    price,
  };
  return {
    ...head,
    changeType,
    state: "sending",
    fingerprint: fingerprintOf(step),
    resourceId: null,
    sentAt: Date.now(),
    record,
  };
}

interface Trial {
  account: Account;
  owner: Owner;
  signal: AbortSignal;
  /** Where the step belongs, if it has to be journalled. */
  changeId?: string;
  planId?: string;
}

/** Has Fabric check a step, and gives what it echoed. */
export async function dryRun(parts: BrokerDeps, step: Step, trial: Trial): Promise<JsonRecord> {
  const { account, owner, signal, changeId = changeIdOf(newToken()), planId = null } = trial;
  const reply = await new Writer(account).dryRun(step.call, signal);
  const result = summaryOf(step.resource, reply);
  if (step.kind !== "create" || !textAt(reply, "uuid")) return result;

  // Status codes do not tell a dry run from a create. An id in the reply is the only sign.
  const message = "Fabric answered the dry run with an id, so it may have created the resource for real.";
  const entry = entryFor(
    step,
    { ...owner, changeId, planId, deadline: Date.now() },
    { human: { status: "not_asked", detail: "It was a dry run." } },
  );
  const record = { ...entry.record, result, problem: { code: "outcome_unknown" as const, message } };
  await parts.journal
    .add({ ...entry, state: "outcome_unknown", record }, "any")
    .catch((error) =>
      parts.log.error({ err: error, change_id: changeId }, "could not journal a dry run that may have created"),
    );
  throw new Failure("outcome_unknown", message, {
    next: "Do not propose it again. Check with fabric_get_change and in the Equinix portal, and tell the person.",
    details: { changed: null, executed: null, change_id: changeId, result },
  });
}
