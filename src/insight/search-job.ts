// A search of rows that take a read for each connection or router. It runs as a job, so that it can outlast a call.

import { digestOf } from "../query/cursor.ts";
import { type GatheredResource, namesOneOwner } from "../query/gathered.ts";
import { Rows } from "../query/result.ts";
import { type GatheredTable, gatherTable } from "../query/search/gathered-table.ts";
import { limitOf, rowsAfter, type Search } from "../query/search/layout.ts";
import type { Job } from "./job.ts";
import type { JobCall } from "./jobs.ts";
import { projectNamer } from "./projects.ts";
import { unreadShown } from "./report.ts";

function pageOfTable(limit: number): NonNullable<JobCall["page"]> {
  return ({ head, unread, notes, asOf, progress }, after, cursorAt) => {
    const table = head.table as GatheredTable | undefined;
    const { header = [], entries = [], total, groups } = table ?? {};
    const isPartial = Boolean(progress || unread.length);
    // A job that has started anew may not have come to the cursor's row yet.
    const due = progress && after ? [] : rowsAfter(entries, after);
    const remarks = [...notes, ...(table?.notes ?? []), ...(isPartial ? [] : (table?.hints ?? []))];
    return new Rows(Math.min(due.length, limit), (kept) => {
      const last = kept < due.length ? due[kept - 1] : undefined;
      return {
        partial: isPartial || undefined,
        progress,
        could_not_read: unread.length ? unreadShown(unread) : undefined,
        [isPartial ? "total_at_least" : "total"]: total,
        groups,
        columns: table && header.map((name) => (isPartial && name === "count" ? "count_at_least" : name)),
        rows: table && due.slice(0, kept).map(({ cells }) => cells.slice(0, header.length)),
        // While the job reads, a new row can come anywhere, so the next call starts where this one did.
        next_cursor: progress ? cursorAt(after) : last && cursorAt(digestOf(last.key)),
        as_of: new Date(asOf).toISOString(),
        note: remarks.join(" ") || undefined,
      };
    });
  };
}

export function searchJob(resource: GatheredResource, asked: Search) {
  const { cursor, limit: _, ...query } = asked;
  return {
    query,
    cursor,
    isAboutOne: namesOneOwner(resource, asked.where),
    work: async (job) => ({ table: await gatherTable(job, resource, query, () => projectNamer(job)) }),
    page: pageOfTable(limitOf(asked)),
  } satisfies Partial<JobCall>;
}

/** The first page of that search, made once its job has ended. It has every row if the limit is infinite. */
export async function searchToEnd(job: Job, resource: GatheredResource, asked: Search) {
  const { work, page } = searchJob(resource, asked);
  return page(await job.conclude(await work(job)), undefined, () => "");
}
