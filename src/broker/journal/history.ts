import { setTimeout as sleep } from "node:timers/promises";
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

// A call has 45 seconds. What a wait leaves of them goes on asking Fabric how things stand.
const LONGEST_WAIT_MS = 40_000;
const ANSWER_WITHIN_MS = 44_000;
const POLL_MS = 250;

export interface ChangeQuery {
  change_id?: string;
  /** Whether to wait for a change that is under way to end. */
  wait?: boolean;
}

async function findChange(deps: BrokerDeps, owner: Owner, changeId: string, { grantId }: Caller) {
  // In this order: a proposal read after the journal could be closed by an entry that the first read missed.
  const proposal = await deps.proposals.byId(changeId, owner.person);
  const entry = await deps.journal.get(owner, changeId);
  const stored = proposal?.grantId === grantId ? proposal : undefined;
  const state = entry?.state ?? (stored && statusOfProposal(stored).state);
  return { entry, stored, isUnderWay: state === "asked" || state === "sending" };
}

/** One change in full, or the latest in brief. */
export async function getChange(deps: BrokerDeps, query: ChangeQuery, caller: Caller): Promise<JsonRecord> {
  const { change_id: changeId, wait } = query;
  const startedAt = Date.now();
  const owner = await ownerOf(caller);
  if (!changeId) {
    const changes = await historyOf(deps, owner, LISTED + 1, caller.grantId);
    const note =
      changes.length > LISTED ? "Only the latest are listed. fabric_list_changes goes further back." : undefined;
    return { changes: changes.slice(0, LISTED), note };
  }
  const mayWait = () => wait && Date.now() < startedAt + LONGEST_WAIT_MS && !deps.stopping.aborted;
  let found = await findChange(deps, owner, changeId, caller);
  while (found.isUnderWay && mayWait()) {
    await sleep(POLL_MS, undefined, { signal: caller.signal });
    found = await findChange(deps, owner, changeId, caller);
  }
  const { entry, stored } = found;
  if (entry) {
    const { request, price } = entry.record;
    const status = await statusOfEntry(deps, entry, caller, startedAt + ANSWER_WITHIN_MS - Date.now());
    return { ...status, request, price_context: price };
  }
  if (stored) return statusOf(deps, stored);
  const shownId = quoted(changeId.startsWith("chg-") ? "chg-…" : changeId);
  throw new Failure("not_found", `There is no change ${shownId} of yours.`, {
    next: "Give a change_id, not a confirm_token. With no argument this lists the latest. A proposal that was never sent is not kept for long.",
  });
}
