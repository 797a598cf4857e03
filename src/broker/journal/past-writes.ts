// What a change wrote, from the journal, for the recipe that undoes it.
import { checkFailed } from "../../change/fields.ts";
import { movedBy, stillHolds } from "../../change/reversal.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import { stepChangeId } from "../plan/progress.ts";
import { PLAN } from "../propose/proposal.ts";
import type { PastWrite } from "../recipes/recipe.ts";
import { UNDO } from "../recipes/undo.ts";
import type { JournalEntry, Owner } from "./entry.ts";
import type { Journal } from "./journal.ts";

/** In the order in which they were sent. A stopped plan's include those of the plans that resumed it. */
async function entriesUnder(journal: Journal, entry: JournalEntry): Promise<JournalEntry[]> {
  if (entry.state === "sending")
    throw checkFailed(`${entry.changeId} is still running.`, "Follow it with fabric_get_change until it has ended.");
  if (entry.changeType !== PLAN) return entry.state === "rejected" ? [] : [entry];
  const under = await journal.stepsOf(entry);
  const own = (entry.record.steps ?? []).flatMap(
    (_, index) => under.find(({ changeId }) => changeId === stepChangeId(entry.changeId, index)) ?? [],
  );
  const successors = under.filter(({ changeType }) => changeType === PLAN).reverse();
  return (await Promise.all([...own, ...successors].map((each) => entriesUnder(journal, each)))).flat();
}

/** The last write since, by anyone, of a field that this one set. An undo that gave it back its values does not count. */
function overwriterOf({ sentAt, record }: JournalEntry, later: JournalEntry[]): string | undefined {
  const { fields } = record;
  const moved = fields ? movedBy(fields) : [];
  const last = later.find(
    (other) =>
      other.sentAt > sentAt &&
      other.record.request?.path.toLowerCase() === record.request?.path.toLowerCase() &&
      other.record.fields &&
      movedBy(other.record.fields).some((name) => moved.includes(name)),
  );
  const left = last?.record.fields?.after ?? {};
  const isGivenBack = (name: string) => !(name in left) || stillHolds(left[name], fields?.after[name]);
  return last?.record.recipeName === UNDO.name && moved.every(isGivenBack)
    ? undefined
    : (last?.planId ?? last?.changeId);
}

export async function pastWritesOf({ journal }: BrokerDeps, owner: Owner, changeId: string): Promise<PastWrite[]> {
  const entry = await journal.get(owner, changeId);
  if (!entry) {
    const shownId = quoted(changeId.startsWith("chg-") ? "chg-…" : changeId);
    throw new Failure("not_found", `No change ${shownId} of yours has been sent.`, {
      next: "Give a change_id, not a confirm_token. fabric_get_change with no argument lists the latest.",
    });
  }
  const entries = await entriesUnder(journal, entry);
  const resourceIds = entries.flatMap(({ resourceId }) => resourceId ?? []);
  const later = await journal.writtenTo(owner.endpoint, resourceIds, entry.sentAt);
  return entries.map((each) => {
    const { kind, target, fields, price, result } = each.record;
    return {
      changeType: each.changeType,
      kind,
      target,
      fields,
      uuids: (result?.uuids ?? [each.resourceId]).filter((uuid) => typeof uuid === "string"),
      isCertain: each.state === "executed",
      isBillable: price !== undefined,
      overwrittenBy: overwriterOf(each, later),
    };
  });
}
