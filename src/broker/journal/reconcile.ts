import type { Account } from "../../fabric/client/account.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { waitingOf } from "../../network/orders.ts";
import { canFindCreated, findLookalikes, type Lookalike } from "../../resources/find-created.ts";
import { readBack } from "../../resources/read-back.ts";
import type { WriteSummary } from "../../resources/write-summary.ts";
import { type BrokerDeps, estateOf } from "../deps.ts";
import type { JournalEntry, JournalRecord } from "./entry.ts";

export type ReadBackContext = { account: Account; signal?: AbortSignal };

export const canBeLookedFor = ({ kind, request }: JournalRecord) =>
  kind === "create" && request !== undefined && canFindCreated(request);

function createdSince({ createdAt = "" }: Lookalike, entry: JournalEntry, { clock }: Account): boolean {
  // Earlier releases recorded this machine's time alone. It may have been as slow then as now, or right.
  const sentAt = entry.record.notCreatedBefore ?? entry.sentAt + Math.max(0, clock.offset.most);
  // A time given in whole seconds has been rounded down.
  return Date.parse(createdAt) >= (createdAt.includes(".") ? sentAt : sentAt - (sentAt % 1000));
}

/** The one resource that this create, and no other, could have made. */
async function soleMatch({ journal }: BrokerDeps, entry: JournalEntry, { account, signal }: ReadBackContext) {
  const { resource, request } = entry.record;
  const lookalikes = request ? await findLookalikes(account.reader, resource, request, signal) : [];
  const candidates = lookalikes.filter((lookalike) => createdSince(lookalike, entry, account));
  if (candidates.length === 0) return undefined;

  const duplicates = await journal.duplicates(entry, [entry.fingerprint]);
  const claimed = await journal.createdAmong(candidates.flatMap(({ summary }) => summary.uuid ?? []));
  const [match, ...others] = candidates.filter(({ summary }) => !claimed.includes(String(summary.uuid)));
  if (!match || others.length) return undefined;
  // A later duplicate whose own outcome is open could equally have made it.
  const contested = duplicates.some(
    (other) => other.state !== "executed" && other.sentAt > entry.sentAt && createdSince(match, other, account),
  );
  return contested ? undefined : match.summary;
}

/** Looks for what a create of unknown outcome made. Finding nothing proves nothing, since searches lag. */
export async function reconciled(deps: BrokerDeps, entry: JournalEntry, fabric: ReadBackContext) {
  if (entry.state !== "outcome_unknown" || entry.record.kind !== "create") return entry;
  const result = await ifReadable(soleMatch(deps, entry, fabric));
  if (!result) return entry;
  const record = { ...entry.record, result, found: true, problem: undefined };
  const found: JournalEntry = { ...entry, state: "executed", resourceId: result.uuid ?? null, record };
  await deps.journal.settle(found);
  return found;
}

/** What a change made or changed, as Fabric shows it now. */
export async function currentState(
  deps: BrokerDeps,
  { state, resourceId, record: { kind, request, resource, result } }: JournalEntry,
  fabric: ReadBackContext,
): Promise<WriteSummary | undefined> {
  const mayExist = state === "executed" || state === "outcome_unknown";
  if (!mayExist || !kind || !request) return undefined;
  const created = { createdId: resourceId ?? undefined, createdIds: result?.uuids };
  const current = await ifReadable(
    readBack(estateOf(deps, fabric), { kind, resource, address: request.path, ...created }),
  );
  return current && { ...current, waiting: waitingOf(current) };
}
