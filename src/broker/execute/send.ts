import { setTimeout as sleep } from "node:timers/promises";
import type { Account } from "../../fabric/client/account.ts";
import { type WriteOutcome, Writer } from "../../fabric/client/writer.ts";
import { idInReply, namesResource, summaryOf } from "../../resources/write-summary.ts";
import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import { duplicateNotice, entryFor, type JournalEntry } from "../journal/entry.ts";
import { canBeLookedFor, reconciled } from "../journal/reconcile.ts";
import { Lease } from "../lease.ts";
import type { Step } from "../propose/proposal.ts";
import { PROPOSE_AGAIN, problemOf, unjournalled } from "./problems.ts";
import { type Approved, accessNow } from "./recheck.ts";

// Searches lag behind a write, so a create with no reply is looked for a few times.
const LOOK_AFTER_MS = [0, 500, 1500];

const tooLate = () => new Failure("too_late", "The time to send the change ran out.", { next: PROPOSE_AGAIN });

async function lookFor(deps: BrokerDeps, unknown: JournalEntry, account: Account): Promise<JournalEntry> {
  let entry = unknown;
  for (const wait of canBeLookedFor(entry.record) ? LOOK_AFTER_MS : []) {
    await sleep(wait, undefined, { signal: deps.stopping });
    entry = await reconciled(deps, entry, { account, signal: AbortSignal.timeout(5000) });
    if (entry.state === "executed") break;
  }
  return entry;
}

/** A create that is accepted names what it made. One that does not may have been answered by something else. */
function credible({ kind }: Step, outcome: WriteOutcome): WriteOutcome {
  if (outcome.kind !== "accepted" || kind !== "create" || namesResource(outcome.body)) return outcome;
  return { kind: "unknown", failure: new Failure("fabric_unavailable", "The reply to the create named no resource.") };
}

/** The one place where a write leaves. It throws only while nothing has been sent. */
export async function sendStep(
  deps: BrokerDeps,
  approved: Approved,
  step: Step,
  { changeId, planId }: Pick<JournalEntry, "changeId" | "planId">,
): Promise<{ entry: JournalEntry; createdId?: string }> {
  const { stored, proposal, approval, lease, owner, account, signal } = approved;
  const writer = new Writer(account);
  const fabricAheadMs = step.kind === "create" ? await account.clock.waitOutUncertainty() : undefined;
  await writer.waitForTurn(step.call, signal);
  // Guard: the grant is checked just before sending.
  await accessNow(deps, stored.grantId);
  if (!(await lease.isHeld())) throw tooLate();
  // Guard: a server that is stopping sends nothing.
  deps.stopping.throwIfAborted();
  // Guard: a call that is cancelled before its write sends nothing.
  signal.throwIfAborted();

  const head = { ...owner, changeId, planId, lease: Lease.lasting(writer.sendLimitMs) };
  const sending = entryFor(step, head, {
    human: approval.human,
    client: proposal.client,
    recipeName: proposal.recipe?.name,
  });
  if (fabricAheadMs !== undefined) sending.record.notCreatedBefore = sending.sentAt + fabricAheadMs;
  const unseen = await deps.journal.add(sending, approval.twinsShown ?? []).catch((error) => {
    // Guard: nothing is sent if the journal fails.
    throw unjournalled(deps, error);
  });
  // Guard: a duplicate that the journal reports is not sent.
  if (unseen.length) {
    const message = "The same create has been sent before, and the person was not shown that.";
    throw new Failure("twin_not_shown", message, {
      next: "If a second one is wanted, propose it again and have a person confirm.",
      details: { twins: unseen.map(duplicateNotice) },
    });
  }

  // Check the lease again after journalling: another replica may already have reported not_executed.
  // Guard: an entry that lands after the lease lapsed is not sent.
  const isHeld = await lease.isHeld().catch(() => false);
  const outcome: WriteOutcome = isHeld
    ? credible(step, await writer.send(step.call, sending.lease.until))
    : { kind: "rejected", failure: tooLate() };
  const result = outcome.kind === "accepted" ? summaryOf(step.resource, outcome.body) : undefined;
  const problem = outcome.kind === "accepted" ? undefined : problemOf(outcome.failure, deps);
  const state = ({ accepted: "executed", rejected: "rejected", unknown: "outcome_unknown" } as const)[outcome.kind];
  // An action's reply has an id of its own, which is not the resource's.
  const resourceId = step.kind === "create" ? result?.uuid : sending.resourceId;
  const record = { ...sending.record, result, problem };
  let entry: JournalEntry = { ...sending, state, resourceId: resourceId ?? null, record };
  try {
    await deps.journal.settle(entry);
    if (state === "outcome_unknown") entry = await lookFor(deps, entry, account);
  } catch (error) {
    // The entry stays as it was, and reads as unknown once its lease lapses. The caller is still told what we know.
    deps.log.error({ err: error, change_id: changeId }, "could not record or look up the outcome of a write");
  }
  const logged = { change_id: changeId, change_type: step.changeType, person: owner.person, state: entry.state };
  deps.log.info(logged, "write");
  const created = outcome.kind === "accepted" ? idInReply(outcome.body) : undefined;
  return { entry, createdId: step.kind === "create" ? (created ?? entry.resourceId ?? undefined) : undefined };
}
