import { isDeepStrictEqual } from "node:util";
import { isNotFound } from "../fabric/client/errors.ts";
import { HIDDEN } from "../fabric/secrets.ts";
import { type ChangeRecord, readChangeRecords } from "../resources/events/change-records.ts";
import { type CloudEvent, isUpdate, SAME_MOMENT_MS } from "../resources/events/model.ts";
import type { Patches } from "../resources/events/patches.ts";
import type { JsonRecord } from "../util/json.ts";
import { groupBy } from "../util/lists.ts";
import { sample } from "./findings.ts";
import type { Job } from "./job.ts";

const MOST_FIELDS = 12;
// Each takes a request, so a long list of changes is given the fields of its newest alone.
const MOST_RECORDS_READ = 25;

const NOT_GIVEN = "not given by Fabric";

interface Change {
  time: number;
  patches?: Patches;
  /** The update that tells of it. Without one, it only shows what the fields were before the next. */
  event?: CloudEvent;
  status?: string;
}

/** What a change did. `known` has each field's value from earlier changes, and is brought up to date. */
function fieldsChanged({ fields, isWhole }: Patches, known: Map<string, unknown>, isKnownWhole: boolean) {
  const sent = new Set(fields.map(({ field }) => field));
  const dropped = isWhole ? [...known.keys()].filter((field) => !sent.has(field)) : [];
  const all: Patches["fields"] = [...fields, ...dropped.map((field) => ({ field, value: null }))];
  return all.flatMap(({ field, value, previous }) => {
    const before = previous ?? (known.has(field) ? known.get(field) : isKnownWhole && isWhole ? null : undefined);
    known.set(field, value);
    const isSame = isWhole && isDeepStrictEqual(before, value);
    if (isSame && value !== HIDDEN) return [];
    // Two masked secrets look alike whether or not they are.
    return {
      field,
      from: before === undefined ? NOT_GIVEN : before,
      to: value,
      changed: isSame ? "unknown" : undefined,
    };
  });
}

function recordOf({ changeUuid, time }: CloudEvent, records: ChangeRecord[]): ChangeRecord | undefined {
  if (changeUuid) return records.find(({ uuid }) => uuid === changeUuid);
  const apart = (record: ChangeRecord) => Math.abs(record.time - time);
  return records.filter((each) => each.isUpdate && apart(each) < SAME_MOMENT_MS).sort((a, b) => apart(a) - apart(b))[0];
}

/** One subject's changes, oldest first, from its events and its records together. */
function changesOf(updates: CloudEvent[], records: ChangeRecord[]): Change[] {
  const matched = new Map<ChangeRecord, CloudEvent>();
  for (const event of updates) {
    const record = recordOf(event, records);
    const rival = record && matched.get(record);
    // A resource that keeps only its latest change must not lend it to an earlier event as well.
    if (record && (!rival || Math.abs(record.time - event.time) <= Math.abs(record.time - rival.time)))
      matched.set(record, event);
  }
  const recordByEvent = new Map([...matched].map(([record, event]) => [event, record]));
  const told = updates.map((event): Change => {
    const record = recordByEvent.get(event);
    return { ...record, time: record?.time || event.time, event, patches: event.patches ?? record?.patches };
  });
  return [...records.filter((record) => !matched.has(record)), ...told].sort((a, b) => a.time - b.time);
}

function explained(changes: Change[]): [CloudEvent, JsonRecord][] {
  let known = new Map<string, unknown>();
  let isKnownWhole = false;
  return changes.flatMap(({ patches, event, status }) => {
    const isApplied = status === undefined || status === "COMPLETED";
    const fields = patches && fieldsChanged(patches, isApplied ? known : new Map(known), isKnownWhole);
    // After a change that cannot be seen into, any field may have another value.
    if (isApplied && !patches) known = new Map();
    if (isApplied) isKnownWhole = patches !== undefined && (patches.isWhole || isKnownWhole);
    const shown = {
      fields: fields ? sample(fields, MOST_FIELDS) : NOT_GIVEN,
      change_status: isApplied ? undefined : status,
    };
    return event ? [[event, shown] as [CloudEvent, JsonRecord]] : [];
  });
}

/**
 * The fields that each update changed, with their old and new values. Where an event lacks them, they come from the
 * resource's records of its changes, in which the old value is the one that an earlier change set.
 */
export async function changedFields(job: Job, eventsOldestFirst: CloudEvent[]): Promise<Map<CloudEvent, JsonRecord>> {
  const bySubject = groupBy(eventsOldestFirst.filter(isUpdate).toReversed(), ({ subject }) => subject);
  const lacksValues = ({ patches }: CloudEvent) => !patches?.fields.every(({ previous }) => previous !== undefined);
  const lacking = [...bySubject].filter(([, updates]) => updates.some(lacksValues));
  const read = await job.sweep(
    lacking.slice(0, MOST_RECORDS_READ),
    async ([{ subject, name }]) => {
      const reading = readChangeRecords(job.estate, subject).catch((error) => {
        // What has been deleted since has no records.
        if (!isNotFound(error)) throw error;
        return [];
      });
      return [subject, await job.attempt("records of changes", reading, { uuid: subject, name })] as const;
    },
    "records",
  );
  const records = new Map(read);
  const unread = new Set(lacking.map(([subject]) => subject).filter((subject) => !records.get(subject)));
  return new Map(
    [...bySubject].flatMap(([subject, updates]) =>
      explained(changesOf(updates.toReversed(), records.get(subject) ?? [])).map(([event, shown]) =>
        unread.has(subject) && !event.patches
          ? [event, { fields: "not read: ask about this resource alone" }]
          : [event, shown],
      ),
    ),
  );
}
