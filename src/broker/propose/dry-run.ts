import { operationOf } from "../../fabric/catalogue.ts";
import type { Account } from "../../fabric/client/account.ts";
import { Writer } from "../../fabric/client/writer.ts";
import { idInReply, summaryOf, type WriteSummary } from "../../resources/write-summary.ts";
import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import { entryFor, type Owner } from "../journal/entry.ts";
import { Lease } from "../lease.ts";
import type { Step } from "./proposal.ts";
import { changeIdOf, newToken } from "./proposal.ts";

export const hasDryRun = (step: Step) => operationOf(step.call.operation).dryRun === true;

interface DryRunContext {
  account: Account;
  owner: Owner;
  signal: AbortSignal;
  /** Where the step belongs, if it has to be journalled. */
  changeId?: string;
  planId?: string;
}

/** Has Fabric check a step, and gives what it echoed. */
export async function dryRun(deps: BrokerDeps, step: Step, context: DryRunContext): Promise<WriteSummary> {
  const { account, owner, signal, changeId = changeIdOf(newToken()), planId = null } = context;
  const reply = await new Writer(account).dryRun(step.call, signal);
  const result = summaryOf(step.resource, reply);
  if (step.kind !== "create" || !idInReply(reply)) return result;

  // Status codes do not tell a dry run from a create. An id in the reply is the only sign.
  const message = "Fabric answered the dry run with an id, so it may have created the resource for real.";
  const human = { status: "not_asked", detail: "It was a dry run." } as const;
  const entry = entryFor(step, { ...owner, changeId, planId, lease: Lease.lasting(0) }, { human });
  const record = { ...entry.record, result, problem: { code: "outcome_unknown" as const, message } };
  await deps.journal
    .add({ ...entry, state: "outcome_unknown", record }, "any")
    .catch((error) =>
      deps.log.error({ err: error, change_id: changeId }, "could not journal a dry run that may have created"),
    );
  throw new Failure("outcome_unknown", message, {
    next: "Do not propose it again. Check with fabric_get_change and in the Equinix portal, and tell the person.",
    details: { changed: null, executed: null, change_id: changeId, result },
  });
}
