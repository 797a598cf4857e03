import pMap from "p-map";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import { PAGING } from "../fabric/generated/paging.ts";
import { Failure } from "../util/failure.ts";
import { at, isRecord, type JsonRecord, numberAt, rowsOf } from "../util/json.ts";
import { type KeptPage, PageChain } from "./page-chain.ts";

export const MOST_ROWS = 50_000;
// Fabric refuses a metrics search page above 10, and an asset's metrics with any limit at all.
const PAGE_SIZES: Partial<Record<OperationId, number>> = { searchMetrics: 10, getMetricByAssetId: 0 };

// Queueing every page at once would hold memory: promises that wait so long reach the old heap, and take the pages
// that they resolve to with them.
const MOST_PAGES_AT_ONCE = 16;
// A scan may read three more pages for each one of the list, and this many besides, before it gives up.
const SPARE_REPAIRS = 10;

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

const idOf = (row: JsonRecord) => row.uuid ?? row.id;

/** Tells a repeated row from another. One resource can be attached in several places, or in both directions. */
export function keyOf(row: JsonRecord): string {
  const id = idOf(row);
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

function incompleteList(call: Call): Failure {
  return new Failure("incomplete_list", `Fabric's pages for ${call.operation} do not add up to the whole list.`, {
    next: "Try again shortly, or narrow the search. No count is given, since it would be short.",
  });
}

/** After a failure, the pages that have not been asked for are left. */
const readAtOnce = <T>(offsets: number[], pageAt: (offset: number) => Promise<T>) =>
  pMap(offsets, pageAt, { concurrency: MOST_PAGES_AT_ONCE });

/** Reads a list once: the first page, the rest at once, and then whatever a change in the list left between them. */
async function onePass<Kept>(
  call: Call,
  read: (call: Call) => Promise<Page>,
  digest: Digest<Kept>,
  size: number,
  known?: Page,
): Promise<PageChain<Kept>> {
  const keep = async ({ rows, total }: Page, offset: number): Promise<KeptPage<Kept>> => {
    const kept = await digest(rows);
    return { offset, total, entries: rows.map((row, index) => [keyOf(row), kept[index] as Kept]) };
  };
  const pageAt = async (offset: number) => keep(await read(paged(call, offset, size)), offset);
  const first = known ?? (await read(paged(call, 0, size)));
  const { total = 0 } = first;
  if (total > MOST_ROWS) throw tooManyRows(call);
  // Fabric can give smaller pages than were asked for.
  const length = first.rows.length;
  // A row with no id cannot be told from a new one once a field of it, such as its age, has changed.
  const overlap = length > 1 && first.rows.every((row) => idOf(row) !== undefined) ? 1 : 0;
  const chain = new PageChain(await keep(first, 0), overlap);
  if (!PAGING[call.operation] || length === 0) return chain;

  const step = length - overlap;
  const offsets = Array.from({ length: Math.ceil((total - length) / step) }, (_, index) => (index + 1) * step);
  const ahead = await readAtOnce(offsets, pageAt);
  const firstKey = chain.last.entries[0]?.[0];
  const isEnd = ({ offset, total, entries }: KeptPage<Kept>) => {
    if (total !== undefined) return offset + entries.length >= total;
    // With no total, only a short page shows the end, or the first page again from a list that ignores the offset.
    return entries.length < (size || length) || (offset > 0 && entries[0]?.[0] === firstKey);
  };

  let stepsBack = 0;
  for (let repairs = 0; !isEnd(chain.last); ) {
    if (ahead[0] && chain.join(ahead[0])) {
      ahead.shift();
      stepsBack = 0;
      continue;
    }
    if (chain.rows.size > MOST_ROWS) throw tooManyRows(call);
    if (repairs > SPARE_REPAIRS + 3 * offsets.length) throw incompleteList(call);
    // A page that straddles a gap closes it. One that does not reach back far enough is asked for further back.
    const margin = Math.ceil(length / 2) * (stepsBack + (ahead.length ? 1 : 0));
    const rowsBefore = chain.rows.size;
    stepsBack = chain.join(await pageAt(Math.max(0, chain.nextOffset - margin))) ? 0 : stepsBack + 1;
    // With no total, this is how the list is read, and only a page with nothing new counts as a repair.
    if (total > 0 || chain.rows.size === rowsBefore) repairs++;
  }
  return chain;
}

/**
 * Every row of a list, once and in Fabric's order. A row that stays in the list is found, whatever is inserted or
 * removed meanwhile. Pages are digested as they arrive and then let go. It never returns part of a list.
 */
export async function scanPages<Kept>(
  call: Call,
  readReply: ReadReply,
  digest: Digest<Kept>,
  { signal, firstPage }: { signal?: AbortSignal; firstPage?: Page },
): Promise<Kept[]> {
  const read = async (page: Call) => pageOf(page, await readReply(page, signal));
  const size = largestPage(call.operation);
  const { rows, total } = await onePass(call, read, digest, size, firstPage);
  if (rows.size >= total) return [...rows.values()];

  // A row may have moved to a page that was already read, as a renamed one does. Other page breaks catch repeats too.
  const second = await onePass(call, read, digest, Math.ceil(size * 0.83));
  // A list that has no paging, or whose first page is empty, can stop short of its own total.
  const { offset, entries, total: lastTotal = 0 } = second.last;
  if (offset + entries.length < lastTotal) throw incompleteList(call);
  return [...new Map([...rows, ...second.rows]).values()];
}
