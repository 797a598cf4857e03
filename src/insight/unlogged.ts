import type { Item } from "../query/item.ts";
import type { TimeWindow } from "../query/time-window.ts";
import { assetIdsOf } from "../resources/streams/model.ts";
import { readAttachments } from "../resources/streams/search.ts";
import type { JsonRecord } from "../util/json.ts";
import { sample } from "./findings.ts";
import type { Job } from "./job.ts";
import { rowNamer } from "./projects.ts";

const MOST_LISTED = 15;

export const MAY_BE_UNLOGGED = "Fabric may log no events for an asset that is on no stream";

/** The live ones among these that are on no stream, or `undefined` if streams cannot be read. */
export async function onNoStream(job: Job, items: Item[]): Promise<Item[] | undefined> {
  const live = items.filter(({ dead }) => !dead);
  const reading = readAttachments(job.estate, live.flatMap(assetIdsOf));
  const attachments = await job.attempt("streams, so events may be missing", reading);
  const attached = new Set(attachments?.filter(({ status }) => status).map(({ uuid }) => uuid.toLowerCase()));
  return attachments && live.filter((item) => !assetIdsOf(item).some((id) => attached.has(id)));
}

/**
 * A resource with no events may still have changed. This lists those that are on no stream, and those whose own change
 * log has a time in the window.
 */
export async function examineSilent(job: Job, silent: Item[], { from, to }: TimeWindow): Promise<JsonRecord> {
  const unattached = (await onNoStream(job, silent)) ?? [];
  if (unattached.length) job.note(`${MAY_BE_UNLOGGED}, so changes to those in on_no_stream are unknown.`);

  const row = await rowNamer(job);
  const changed = silent.flatMap((item) => {
    const { updatedAt, updatedBy, createdAt, createdBy } = item.changeLog;
    const [at, by] = updatedAt ? [updatedAt, updatedBy] : [createdAt, createdBy];
    const time = Date.parse(at ?? "");
    return time >= from && time <= to ? [{ time, shown: { ...row(item), at, by } }] : [];
  });
  const newestFirst = changed.sort((a, b) => b.time - a.time).map(({ shown }) => shown);
  return {
    changed_without_events: changed.length ? sample(newestFirst, MOST_LISTED) : undefined,
    on_no_stream: unattached.length ? sample(unattached.map(row), MOST_LISTED) : undefined,
  };
}
