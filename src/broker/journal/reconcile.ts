import type { Call } from "../../fabric/catalogue.ts";
import type { Account } from "../../fabric/client/account.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import { changeLogOf } from "../../query/item.ts";
import { openEstate } from "../../resources/index.ts";
import { collectionAt, readAt, readBack, summaryOf } from "../../resources/read-back.ts";
import { at, type JsonRecord, listAt, numberAt, rowsOf, textAt } from "../../util/json.ts";
import type { BrokerDeps, Entry, JournalRecord } from "../proposal.ts";
import { identifyingFields } from "../shown.ts";

export interface ReadBackContext {
  account: Account;
  signal?: AbortSignal;
}

const PAGE = 100;

/** The read that lists everything that a create could have made. */
function lookupFor({ path, body }: { path: string; body?: unknown }): Call | undefined {
  const name = textAt(body, "name");
  const search = readAt("POST", `${path}/search`);
  if (search && name) {
    const filter = { and: [{ property: "/name", operator: "=", values: [name] }] };
    return { ...search, body: { filter, pagination: { offset: 0, limit: PAGE } } };
  }
  const list = readAt("GET", path);
  // Without a name, only a short list under a parent is narrow enough to match on the other fields.
  return list && Object.keys(list.path ?? {}).length ? { ...list, query: { limit: PAGE } } : undefined;
}

export const canBeLookedFor = ({ kind, request }: JournalRecord) =>
  kind === "create" && request !== undefined && lookupFor(request) !== undefined;

function agrees(row: JsonRecord, body: unknown): boolean {
  if (textAt(body, "name") !== undefined && textAt(row, "name") !== textAt(body, "name")) return false;
  return identifyingFields(body).every(([path, sent]) => {
    const seen = at(row, ...path);
    return seen === undefined || String(seen).toLowerCase() === String(sent).toLowerCase();
  });
}

function createdSince(row: JsonRecord, entry: Entry, { clock }: Account): boolean {
  // Earlier releases recorded this machine's time alone. It may have been as slow then as now, or right.
  const sentAt = entry.record.notCreatedBefore ?? entry.sentAt + Math.max(0, clock.offset.most);
  const created = changeLogOf(row).createdAt ?? "";
  // A time given in whole seconds has been rounded down.
  return Date.parse(created) >= (created.includes(".") ? sentAt : sentAt - (sentAt % 1000));
}

async function soleMatch(
  parts: BrokerDeps,
  entry: Entry,
  { account, signal }: ReadBackContext,
): Promise<JsonRecord | undefined> {
  const { request } = entry.record;
  const lookup = request && lookupFor(request);
  if (!lookup) return undefined;
  const reply = await account.reader.read(lookup, signal);
  if ((numberAt(reply, "pagination", "total") ?? 0) > PAGE) return undefined;

  const twins = (await parts.journal.twins(entry, entry.fingerprint ?? "")).filter(
    (twin) => twin.changeId !== entry.changeId,
  );
  const candidates = rowsOf(reply).filter((row) => agrees(row, request.body) && createdSince(row, entry, account));
  const claimed = await parts.journal.createdAmong(candidates.flatMap((row) => textAt(row, "uuid") ?? []));
  const matches = candidates.filter((row) => !claimed.includes(String(row.uuid)));
  const [match] = matches;
  // A twin whose own outcome is open could equally have made it.
  const contested =
    match &&
    twins.some((twin) => twin.state !== "executed" && twin.sentAt > entry.sentAt && createdSince(match, twin, account));
  return matches.length === 1 && !contested ? match : undefined;
}

/** Looks for what a create of unknown outcome made. Finding nothing proves nothing, since searches lag. */
export async function reconciled(parts: BrokerDeps, entry: Entry, looker: ReadBackContext): Promise<Entry> {
  if (entry.state !== "outcome_unknown" || entry.record.kind !== "create") return entry;
  const match = await ifReadable(soleMatch(parts, entry, looker));
  if (!match) return entry;
  const result = summaryOf(entry.record.resource, match);
  const record = { ...entry.record, result, found: true, problem: undefined };
  const found: Entry = { ...entry, state: "executed", resourceId: textAt(match, "uuid") ?? null, record };
  await parts.journal.settle(found);
  return found;
}

/** What a change made or changed, as Fabric shows it now. */
export async function currentState(
  parts: BrokerDeps,
  entry: Entry,
  { account, signal }: ReadBackContext,
): Promise<JsonRecord | undefined> {
  const { kind, request, resource, result } = entry.record;
  const mayExist = entry.state === "executed" || entry.state === "outcome_unknown";
  if (!mayExist || !kind || !request) return undefined;
  const madeIds = listAt(result, "uuids");
  const list = kind === "create" && madeIds.length ? readAt("GET", collectionAt(request.path)) : undefined;
  const read = list ? { ...list, query: { limit: PAGE } } : readBack(kind, request.path, entry.resourceId ?? undefined);
  if (!read) return undefined;
  const scope = { projects: parts.settings.projects, signal, now: () => account.now(signal) };
  const reply = await ifReadable(openEstate(account.reader, scope).read(read));
  if (!list) return reply === undefined ? undefined : summaryOf(resource, reply);
  const data = rowsOf(reply).filter((row) => madeIds.includes(row.uuid));
  return data.length === madeIds.length ? summaryOf(resource, { data }) : undefined;
}
