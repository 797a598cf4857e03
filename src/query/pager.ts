import pLimit from "p-limit";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import { PAGING } from "../fabric/generated/paging.ts";
import { Failure } from "../util/failure.ts";
import { at, isRecord, type JsonRecord, numberAt, rowsOf } from "../util/json.ts";

export const MOST_ROWS = 50_000;
// Fabric refuses a metrics search page above 10, and an asset's metrics with any limit at all.
const PAGE_SIZES: Partial<Record<OperationId, number>> = { searchMetrics: 10, getMetricByAssetId: 0 };

// Queueing every page at once would make other calls wait for the whole scan. It would also hold memory: promises
// that wait so long reach the old heap, and take the pages that they resolve to with them.
const MOST_PAGES_AT_ONCE = 16;

export const USUAL_PAGE = 20;

/** Fabric found fault with the request itself, such as a filter that it does not take. */
export const isRefused = (error: unknown) => error instanceof Failure && error.code === "fabric_refused";

export const largestPage = (operation: OperationId) => PAGE_SIZES[operation] ?? 100;

export interface Page {
  rows: JsonRecord[];
  /** Fabric's own count, if it gave one. */
  total: number | undefined;
}

export type ReadReply = (call: Call, signal?: AbortSignal) => Promise<unknown>;

/** The same call, for one page. A read that has no paging is left as it is. */
export function paged(call: Call, offset: number, size = largestPage(call.operation)): Call {
  const paging = PAGING[call.operation];
  if (!paging) return call;
  const pagination = { offset, limit: Math.min(size, largestPage(call.operation)) || undefined };
  return {
    ...call,
    query: paging === "body" ? call.query : { ...call.query, ...pagination },
    body: paging === "query" ? call.body : { ...(isRecord(call.body) ? call.body : {}), pagination },
  };
}

/** One change or event also has `data`, but beside an id of its own. */
export function isListReply(reply: unknown): boolean {
  if (!isRecord(reply)) return Array.isArray(reply);
  return isRecord(reply.pagination) || (Array.isArray(reply.data) && (reply.uuid ?? reply.id) === undefined);
}

export function pageOf(call: Call, reply: unknown): Page {
  const total = numberAt(reply, "pagination", "total");
  const data = at(reply, "data");
  // Some of Equinix's examples give a list of one as the bare object.
  if (isRecord(data) && total !== undefined) return { rows: [data], total };
  // Fabric leaves `data` out of some empty lists. Anything else without it must not pass for one.
  const isEmpty = isRecord(reply) && (total === 0 || Object.keys(reply).length === 0);
  if (Array.isArray(reply) || Array.isArray(data) || isEmpty) return { rows: rowsOf(reply), total };
  throw new Failure("fabric_unavailable", `Fabric's answer to ${call.operation} was not a list.`, {
    next: "Try again shortly.",
  });
}

/** Tells a repeated row from another. One resource can be attached in several places, or in both directions. */
export function keyOf(row: JsonRecord): string {
  const id = row.uuid ?? row.id;
  if (id === undefined) return JSON.stringify(row);
  return row.attachmentStatus ? [id, row.href, row.direction, row.streamUuid].join(" ") : String(id);
}

function tooManyRows(call: Call): Failure {
  return new Failure("too_many_rows", `${call.operation} has more than the 50,000 rows that one scan may read.`, {
    next: "Narrow it with a filter that Fabric applies itself, such as a metro, a status or a name.",
  });
}

/** Turns a page's rows into what is kept of them, in the same order. */
export type Digest<Kept> = (rows: JsonRecord[]) => Promise<Kept[]> | Kept[];

interface Pass<Kept> {
  entries: [key: string, kept: Kept][];
  totals: number[];
}

async function onePass<Kept>(
  call: Call,
  read: (call: Call) => Promise<Page>,
  digest: Digest<Kept>,
  size: number,
  known?: Page,
): Promise<Pass<Kept>> {
  const totals: number[] = [];
  const keep = async ({ rows, total }: Page) => {
    if (total !== undefined) totals.push(total);
    const kept = await digest(rows);
    return rows.map((row, index): [string, Kept] => [keyOf(row), kept[index] as Kept]);
  };
  const first = known ?? (await read(paged(call, 0, size)));
  // Fabric can give smaller pages than were asked for.
  const step = first.rows.length;
  const pageAt = (offset: number) => read(paged(call, offset, size)).then(keep);
  if ((first.total ?? 0) > MOST_ROWS) throw tooManyRows(call);
  if (!PAGING[call.operation] || step === 0) return { entries: await keep(first), totals };

  if (first.total !== undefined) {
    const limit = pLimit(MOST_PAGES_AT_ONCE);
    const further = Array.from({ length: Math.max(0, Math.ceil(first.total / step) - 1) }, (_, index) =>
      limit(pageAt, (index + 1) * step),
    );
    return { entries: (await Promise.all([keep(first), ...further])).flat(), totals };
  }
  // With no total, only a short page shows the end.
  const entries = await keep(first);
  for (let last = entries; last.length >= (size || 1); ) {
    if (entries.length > MOST_ROWS) throw tooManyRows(call);
    last = await pageAt(entries.length);
    if (last[0]?.[0] === entries[0]?.[0]) break;
    entries.push(...last);
  }
  return { entries, totals };
}

/**
 * Every row of a list, once and in Fabric's order: the first page, then the rest at once. Pages are digested as they
 * arrive and then let go. It never returns part of a list.
 */
export async function scanPages<Kept>(
  call: Call,
  readReply: ReadReply,
  digest: Digest<Kept>,
  { signal, firstPage }: { signal?: AbortSignal; firstPage?: Page },
): Promise<Kept[]> {
  const abandoned = new AbortController();
  const either = signal ? AbortSignal.any([signal, abandoned.signal]) : abandoned.signal;
  const read = async (page: Call) => pageOf(page, await readReply(page, either));
  const size = largestPage(call.operation);
  try {
    const first = await onePass(call, read, digest, size, firstPage);
    const found = new Map(first.entries);
    const steady = ({ totals }: Pass<Kept>) => totals.every((total) => total === totals[0]);
    if (steady(first) && found.size >= (first.totals[0] ?? 0)) return [...found.values()];

    // Rows moved while we read, so some may have slipped between two pages. A second pass uses another page size.
    const second = await onePass(call, read, digest, Math.ceil(size * 0.83));
    for (const [key, kept] of second.entries) found.set(key, kept);
    if (Math.max(found.size, second.entries.length) >= Math.min(...second.totals)) return [...found.values()];
    throw new Failure("incomplete_list", `Fabric sent fewer rows for ${call.operation} than it says there are.`, {
      next: "Try again shortly, or narrow the search. No count is given, since it would be short.",
    });
  } catch (error) {
    abandoned.abort();
    throw error;
  }
}
