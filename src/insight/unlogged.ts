import type { Item } from "../query/item.ts";
import type { JsonRecord } from "../util/json.ts";
import { named, sample } from "./findings.ts";
import type { Job } from "./job.ts";
import { assetIdsOf, attachmentsOf } from "./stream-assets.ts";
import type { TimeWindow } from "./telemetry.ts";

const MOST_LISTED = 15;

export const MAY_BE_UNLOGGED = "Fabric may log no events for an asset that is on no stream";

/**
 * What can be said of resources that have no events, which is not the same as no changes: which of them are on no
 * stream, and which say themselves that they were changed in the window.
 */
export async function examineSilent(job: Job, silent: Item[], { from, to }: TimeWindow): Promise<JsonRecord> {
  const live = silent.filter(({ dead }) => !dead);
  const attachments = await job.attempt("streams, so events may be missing", attachmentsOf(job, live));
  const attached = new Set(attachments?.filter(({ isUnknown }) => !isUnknown).map(({ uuid }) => uuid));
  const unattached = attachments ? live.filter((item) => !assetIdsOf(item).some((id) => attached.has(id))) : [];
  if (unattached.length) job.note(`${MAY_BE_UNLOGGED}, so changes to those in on_no_stream are unknown.`);

  const changed = silent.flatMap((item) => {
    const { updatedAt, updatedBy, createdAt, createdBy } = item.changeLog;
    const [at, by] = updatedAt ? [updatedAt, updatedBy] : [createdAt, createdBy];
    const time = Date.parse(at ?? "");
    return time >= from && time <= to ? [{ time, shown: { ...named(item), at, by } }] : [];
  });
  const newestFirst = changed.sort((a, b) => b.time - a.time).map(({ shown }) => shown);
  return {
    changed_without_events: changed.length ? sample(newestFirst, MOST_LISTED) : undefined,
    on_no_stream: unattached.length ? sample(unattached.map(named), MOST_LISTED) : undefined,
  };
}
