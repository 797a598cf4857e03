import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type BrokerDeps, type Caller, ownerOf } from "../deps.ts";
import { planTarget } from "../plan/outline.ts";
import { PLAN } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { maskedFor } from "../propose/shown.ts";
import type { ChangeState } from "../states.ts";
import type { JournalEntry, Owner } from "./entry.ts";
import { statusOf, statusOfEntry, statusOfProposal } from "./status.ts";

/** One change, as lists show it. */
export interface ChangeLine {
  change_id: string;
  change_type: string;
  target: string;
  state: ChangeState;
  at: string;
  client?: string;
  /** The resource that was made or changed. */
  uuid?: string;
  plan_id?: string;
  on_review_page?: true;
}

export function lineOfEntry(entry: JournalEntry): ChangeLine {
  const { changeId, changeType, state } = entry;
  const { target, client } = entry.record;
  const at = new Date(entry.sentAt).toISOString();
  const ids = { uuid: entry.resourceId ?? undefined, plan_id: entry.planId ?? undefined };
  return { change_id: changeId, change_type: changeType, target, state, at, client, ...ids };
}

function linesOfProposal(stored: StoredProposal, endpoint: string): ChangeLine[] {
  const first = stored.content?.steps[0];
  if (!first || stored.content?.endpoint !== endpoint) return [];
  const { changeType, client } = stored.content;
  const { state } = statusOfProposal(stored);
  const target = changeType === PLAN ? planTarget(stored.content) : maskedFor(first, first.target);
  const at = new Date(stored.createdAt).toISOString();
  const on_review_page = (stored.onPage && state === "asked") || undefined;
  return [{ change_id: stored.changeId, change_type: changeType, target, state, at, client, on_review_page }];
}

/** A person's latest changes, sent or not, newest first. With `grantId`, unsent ones are that grant's alone. */
export async function historyOf(deps: BrokerDeps, owner: Owner, limit: number, grantId?: string) {
  const ofPerson = await deps.proposals.ofPerson(owner.person, limit);
  const proposals = ofPerson.filter((stored) => !grantId || stored.grantId === grantId);
  const sent = (await deps.journal.list(owner, { limit })).map(lineOfEntry);
  // Its entry can be too old to be in this list, or have arrived since.
  const entries = await Promise.all(proposals.map(({ changeId }) => deps.journal.get(owner, changeId)));
  const unsent = proposals.filter((_, index) => !entries[index]);
  return [...sent, ...unsent.flatMap((stored) => linesOfProposal(stored, owner.endpoint))]
    .sort((a, b) => b.at.localeCompare(a.at))
    .slice(0, limit);
}

const LISTED = 30;

/** One change in full, or the latest in brief. */
export async function getChange(deps: BrokerDeps, changeId: string | undefined, caller: Caller): Promise<JsonRecord> {
  const owner = await ownerOf(caller);
  if (!changeId) {
    const changes = await historyOf(deps, owner, LISTED + 1, caller.grantId);
    const note =
      changes.length > LISTED ? "Only the latest are listed. fabric_list_changes goes further back." : undefined;
    return { changes: changes.slice(0, LISTED), note };
  }
  // In this order: a proposal read after the journal could be closed by an entry that the first read missed.
  const stored = await deps.proposals.byId(changeId, owner.person);
  const entry = await deps.journal.get(owner, changeId);
  if (entry) {
    const { request, price } = entry.record;
    return { ...(await statusOfEntry(deps, entry, caller)), request, price_context: price };
  }
  if (stored?.grantId === caller.grantId) return statusOf(deps, stored);
  const shownId = quoted(changeId.startsWith("chg-") ? "chg-…" : changeId);
  throw new Failure("not_found", `There is no change ${shownId} of yours.`, {
    next: "Give a change_id, not a confirm_token. With no argument this lists the latest. A proposal that was never sent is not kept for long.",
  });
}
