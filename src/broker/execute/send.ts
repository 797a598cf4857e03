import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Account } from "../../fabric/client/account.ts";
import { type WriteOutcome, Writer } from "../../fabric/client/writer.ts";
import type { Access } from "../../policy/access.ts";
import { summaryOf } from "../../resources/read-back.ts";
import type { Owner } from "../../store/journal.ts";
import { Failure } from "../../util/failure.ts";
import { rowsOf, textAt } from "../../util/json.ts";
import { twinNotice } from "../journal/duplicate-creates.ts";
import { canBeLookedFor, reconciled } from "../journal/reconcile.ts";
import type { BrokerDeps, Entry, HumanConfirmation, Problem, Proposal, Step, Stored } from "../proposal.ts";
import { permittedType } from "../propose/change-types.ts";
import { checkCosts, compileStep } from "../propose/compile.ts";
import { entryFor } from "../propose/dry-run.ts";
import { idsIn, maskedFor } from "../shown.ts";

/** A proposal that has been accepted and claimed. Nothing is sent without one. */
export interface Approved {
  stored: Stored;
  proposal: Proposal;
  owner: Owner;
  account: Account;
  human: HumanConfirmation;
  twinsShown: string[];
  signal: AbortSignal;
}

const PROPOSE_AGAIN = "Propose it again, so that the person sees how things stand now.";
// Searches lag behind a write, so a create with no reply is looked for a few times.
const LOOK_AFTER_MS = [0, 500, 1500];

export function storeUnavailable(parts: BrokerDeps, error: unknown): Failure {
  parts.log.error({ err: error }, "the database did not answer");
  return new Failure("store_unavailable", "The server's database did not answer.");
}

/** What a grant allows at this moment. Throws once it has ended. */
export async function accessNow(parts: BrokerDeps, grantId: string): Promise<Access> {
  const access = await parts.standing(grantId).catch((error) => {
    throw storeUnavailable(parts, error);
  });
  if (access) return access;
  throw new Failure("grant_ended", "The client's access was revoked or has ended.", { next: "Sign in again." });
}

const tooLate = () => new Failure("too_late", "The time to send the change ran out.", { next: PROPOSE_AGAIN });

export function unjournalled(parts: BrokerDeps, error: unknown): Failure {
  parts.log.error({ err: error }, "could not write the journal");
  return new Failure("journal_unavailable", "The journal could not be written, so nothing was sent.", {
    next: "Tell the operator.",
  });
}

/** Why something was not sent, in a form that can be stored. */
export function problemOf(error: unknown, parts: BrokerDeps, signal?: AbortSignal): Problem {
  if (error instanceof Failure)
    return { code: error.code, message: error.message, next: error.next, details: error.details };
  if (parts.stopping.aborted) return { code: "server_stopping", message: "The server was shutting down." };
  if (signal?.aborted) return { code: "call_cancelled", message: "The call was cancelled." };
  parts.log.error({ err: error }, "a change failed before it was sent");
  return { code: "internal_error", message: "The server failed before sending. Its log has the cause." };
}

/** Compiles a step again, against the account, the grant and the limits as they are now. It must come out as it was shown. */
export async function recheck(
  parts: BrokerDeps,
  { stored, proposal, account, signal }: Approved,
  step: Step,
): Promise<void> {
  const access = await accessNow(parts, stored.grantId);
  checkCosts(parts.settings, proposal.steps);
  const setting = { account, access, rails: parts.settings, now: proposal.compiledAt, signal };
  const { step: now } = await compileStep(permittedType(step.changeType, access), step.spec, setting);

  const moved = (message: string, details = {}) =>
    new Failure("before_moved", message, { next: PROPOSE_AGAIN, details: maskedFor(now, details) });
  if (!isDeepStrictEqual([now.call, now.before, now.restsOn], [step.call, step.before, step.restsOn])) {
    throw moved("The resource has changed since this was proposed.", { before_now: now.before });
  }
  const unseen = step.inPlan?.actsOnPlanned ? [] : now.warnings.filter((warning) => !step.warnings.includes(warning));
  if (unseen.length) throw moved("There is a warning now that the person was not shown.", { new_warnings: unseen });
}

interface Place {
  changeId: string;
  planId: string | null;
  /** False once others may have taken this process for dead, and reported the step as never sent. */
  stillOurs(): Promise<boolean>;
}

async function lookFor(parts: BrokerDeps, unknown: Entry, account: Account): Promise<Entry> {
  let entry = unknown;
  for (const wait of canBeLookedFor(entry.record) ? LOOK_AFTER_MS : []) {
    await sleep(wait, undefined, { signal: parts.stopping });
    entry = await reconciled(parts, entry, { account, signal: AbortSignal.timeout(5000) });
    if (entry.state === "executed") break;
  }
  return entry;
}

/** A create that is accepted names what it made. One that does not may have been answered by something else. */
function credible({ kind }: Step, outcome: WriteOutcome): WriteOutcome {
  if (outcome.kind !== "accepted" || kind !== "create" || textAt(outcome.body, "uuid") || rowsOf(outcome.body).length)
    return outcome;
  return { kind: "unknown", failure: new Failure("fabric_unavailable", "The reply to the create named no resource.") };
}

/** The one place where a write leaves. It throws only while nothing has been sent. */
export async function sendStep(
  parts: BrokerDeps,
  approved: Approved,
  step: Step,
  place: Place,
): Promise<{ entry: Entry; createdId?: string }> {
  const { stored, proposal, owner, account, human, twinsShown, signal } = approved;
  const { changeId, planId, stillOurs } = place;
  const writer = new Writer(account);
  const fabricAheadMs = step.kind === "create" ? await account.clock.waitOutUncertainty() : undefined;
  await accessNow(parts, stored.grantId);
  if (!(await stillOurs())) throw tooLate();
  parts.stopping.throwIfAborted();
  signal.throwIfAborted();

  const sending = entryFor(
    step,
    { ...owner, changeId, planId, deadline: Date.now() + writer.sendLimitMs },
    { human, client: proposal.client },
  );
  if (fabricAheadMs !== undefined) sending.record.notCreatedBefore = sending.sentAt + fabricAheadMs;
  const unseen = await parts.journal.add(sending, twinsShown).catch((error) => {
    throw unjournalled(parts, error);
  });
  if (unseen.length) {
    const message = "The same create has been sent before, and the person was not shown that.";
    throw new Failure("twin_not_shown", message, {
      next: "If a second one is wanted, propose it again and have a person confirm.",
      details: { twins: unseen.map(twinNotice) },
    });
  }

  // Check the lease again after journalling: another replica may already have reported not_executed.
  const outcome: WriteOutcome = (await stillOurs().catch(() => false))
    ? credible(step, await writer.send(step.call, sending.deadline))
    : { kind: "rejected", failure: tooLate() };
  const result = outcome.kind === "accepted" ? summaryOf(step.resource, outcome.body) : undefined;
  const problem = outcome.kind === "accepted" ? undefined : problemOf(outcome.failure, parts);
  const state = ({ accepted: "executed", rejected: "rejected", unknown: "outcome_unknown" } as const)[outcome.kind];
  // An action's reply has an id of its own, which is not the resource's.
  const resourceId = step.kind === "create" ? textAt(result, "uuid") : idsIn(sending.record.request?.path).at(-1);
  let entry: Entry = {
    ...sending,
    state,
    resourceId: resourceId ?? null,
    record: { ...sending.record, result, problem },
  };
  try {
    await parts.journal.settle(entry);
    if (state === "outcome_unknown") entry = await lookFor(parts, entry, account);
  } catch (error) {
    // The entry stays as it was, and reads as unknown after its deadline. The caller is still told what we know.
    parts.log.error({ err: error, change_id: changeId }, "could not record or look up the outcome of a write");
  }
  parts.log.info(
    { change_id: changeId, change_type: step.changeType, person: owner.person, state: entry.state },
    "write",
  );
  const created = outcome.kind === "accepted" ? textAt(outcome.body, "uuid") : undefined;
  return { entry, createdId: step.kind === "create" ? (created ?? entry.resourceId ?? undefined) : undefined };
}
