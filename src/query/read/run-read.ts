import type { Call, OperationId } from "../../fabric/catalogue.ts";
import { PAGING } from "../../fabric/generated/paging.ts";
import { at, isRecord, type JsonRecord, listAt } from "../../util/json.ts";
import { PackedRecords } from "../../util/packed-records.ts";
import { splitPath } from "../../util/paths.ts";
import { cursorFor, digestOf, lostPosition, positionIn } from "../cursor.ts";
import type { Estate } from "../estate.ts";
import { contradicts, isOnProject, leavesIn, splitOnProject } from "../fabric-filter.ts";
import type { Gatherer } from "../gathered.ts";
import { isListReply, isRefused, keyOf, largestPage, paged, pageOf, USUAL_PAGE } from "../pager.ts";
import { type Cell, cellAt } from "../resource.ts";
import { type Result, Rows } from "../result.ts";
import { scopeNotes } from "../search/search.ts";
import { withoutAddresses } from "../strip-hrefs.ts";
import { sortRows } from "../table.ts";
import { type Extent, LIMIT_IGNORED, listOf, plainJson, type WholeAnswer, wholeRecord } from "../whole-answer.ts";
import { parseRead, type ReadRequest } from "./parse-arguments.ts";

// The filters of these are inputs to a calculation, and say nothing of the rows.
const NOT_SEARCHES = /^(validate|searchPrices|searchMetrics)/;

const NO_EVENTS =
  "No events does not show that nothing happened: Fabric may log none for an asset that is on no stream. " +
  "fabric_check_monitoring lists those.";

interface Slice {
  rows: JsonRecord[];
  total: number | undefined;
  more: boolean;
  otherFields: JsonRecord;
}

/** The rows of one list read, checked against the filter that was sent. */
class Listing {
  readonly #estate: Estate;
  readonly #filter: unknown;
  /** The part of the filter that Fabric is not sent. */
  readonly #unsent: JsonRecord | undefined;
  readonly #asked: Call;
  readonly #plainList: Call | undefined;
  call: Call;
  /** Set once Fabric's own rows and total are known not to follow the filter. */
  filteredHere = false;

  constructor(estate: Estate, { call, quirks }: ReadRequest) {
    this.#plainList = quirks?.plainList;
    this.#estate = estate;
    this.#filter = NOT_SEARCHES.test(call.operation) ? undefined : at(call.body, "filter");
    this.#asked = call;
    const projects = quirks?.misreadsProject ? leavesIn(this.#filter).filter(isOnProject) : [];
    if (projects.length && isRecord(call.body)) {
      for (const { operator, values } of projects)
        if (operator === "=" || operator === "IN") for (const id of listAt(values)) estate.admitProject(String(id));
      const { onProject, rest } = splitOnProject(this.#filter);
      this.#unsent = onProject;
      this.#asked = { ...call, body: { ...call.body, filter: rest } };
      this.filteredHere = true;
    }
    this.call = this.#plainList && !this.#filter ? this.#plainList : this.#asked;
  }

  readonly #passes = (row: JsonRecord) =>
    !contradicts(row, this.#filter, this.call !== this.#asked) && !contradicts(row, this.#unsent, true);

  /** A cursor knows a row by its id and its sort values. A row without an id goes by the fields that do not change. */
  readonly anchorOf = (row: JsonRecord = {}) => {
    const { age: _, changeLog: __, datapoints: ___, summary: ____, ...steady } = row;
    return digestOf(keyOf(steady) + this.#sortCells(row).join());
  };

  #sortCells(row: JsonRecord): Cell[] {
    return listAt(this.#asked.body, "sort").map((key) => cellAt(row, splitPath(String(at(key, "property")))));
  }

  /** A plain list that stands in for a search takes no sort. */
  #inOrder(rows: JsonRecord[]): JsonRecord[] {
    const sort = this.call === this.#asked ? [] : listAt(this.#asked.body, "sort");
    if (sort.length === 0) return rows;
    const entries = rows.map((row) => ({ row, key: keyOf(row), cells: this.#sortCells(row) }));
    sortRows(
      entries,
      sort.map((key, index) => ({ index, descending: at(key, "direction") !== "ASC" })),
    );
    return entries.map(({ row }) => row);
  }

  async reply(offset: number, limit: number): Promise<unknown> {
    const page = paged(this.call, offset, limit);
    try {
      if (this.#unsent) return await this.#estate.recounted(page, this.#passes);
      const reply = await this.#estate.read(page);
      const rows = isListReply(reply) ? pageOf(page, reply).rows : [];
      this.filteredHere ||= !rows.every(this.#passes);
      return this.filteredHere ? await this.#estate.recounted(page, this.#passes) : reply;
    } catch (error) {
      this.#fallBackToPlainList(error);
      return this.reply(offset, limit);
    }
  }

  #fallBackToPlainList(error: unknown): void {
    if (!this.#plainList || this.call === this.#plainList || !isRefused(error)) throw error;
    [this.call, this.filteredHere] = [this.#plainList, true];
  }

  /** Adds every row to `packed`, and gives their places in order. Nothing for a read that has no pages. */
  async scan(packed: PackedRecords): Promise<number[] | undefined> {
    if (!PAGING[this.call.operation]) return undefined;
    const keep = (row: JsonRecord) => {
      if (this.#passes(row)) return packed.add(row);
      this.filteredHere = true;
    };
    try {
      const places = await this.#estate.scan(this.call, keep);
      if (this.call === this.#asked) return places;
      return this.#inOrder(places.map((place) => packed.get(place))).map((row) => packed.add(row));
    } catch (error) {
      this.#fallBackToPlainList(error);
      return this.scan(packed);
    }
  }

  sliceOf(reply: unknown, offset: number, limit: number): Slice {
    const { rows, total } = pageOf(this.call, reply);
    const { pagination: _, data: __, sort: ___, ...otherFields } = isRecord(reply) ? reply : {};
    if (PAGING[this.call.operation]) {
      const more = total === undefined ? rows.length >= limit : offset + rows.length < total;
      return { rows: rows.slice(0, limit), total, more: more || rows.length > limit, otherFields };
    }
    const more = offset + limit < rows.length;
    if ((total ?? 0) > rows.length)
      otherFields.partial = `Fabric sent ${rows.length} rows, and this read has no further pages.`;
    return {
      rows: this.#inOrder(rows).slice(offset, offset + limit),
      total: Math.max(total ?? 0, rows.length),
      more,
      otherFields,
    };
  }

  async indexOf(digest: string): Promise<number> {
    const passing = <Kept>(keep: (row: JsonRecord) => Kept) =>
      this.#estate.scan(this.call, (row) => (this.#passes(row) ? keep(row) : undefined));
    const keys =
      this.call === this.#asked
        ? await passing(this.anchorOf)
        : this.#inOrder(await passing((row) => row)).map(this.anchorOf);
    if (!keys.includes(digest)) throw lostPosition();
    return keys.indexOf(digest);
  }
}

/** What an empty list may mean, other than that there is nothing. */
function emptyNote({ operation, body }: Call): string | undefined {
  if (/Events?(ByAssetId)?$/.test(operation)) return NO_EVENTS;
  if (/Metric/.test(operation))
    return "No samples is not zero traffic. Check the metric's name, and that the asset is on a stream with metrics on.";
  if (NOT_SEARCHES.test(operation) || leavesIn(at(body, "filter")).length === 0) return undefined;
  return (
    "Fabric matches values exactly: codes in its own case (ACTIVE, DC), ids and not names, bandwidth in Mbps, " +
    "and % around part of a name with ILIKE. fabric_search takes values as people write them."
  );
}

function pageSize({ call, limit }: ReadRequest): number {
  if (!PAGING[call.operation]) return limit ?? Number.POSITIVE_INFINITY;
  return Math.min(limit ?? USUAL_PAGE, largestPage(call.operation) || USUAL_PAGE);
}

/** Runs any read. A list comes as one page, with a cursor to the rest. */
export async function runRead(
  estate: Estate,
  operation: OperationId,
  given: JsonRecord,
  cursor?: string,
): Promise<Result> {
  const reading = await parseRead(estate, operation, given);
  return readPage(estate, new Listing(estate, reading), { ...reading, limit: pageSize(reading) }, given, cursor);
}

/** Runs any read to its end. */
export async function readWhole(
  job: Pick<Gatherer, "estate" | "note">,
  operation: OperationId,
  given: JsonRecord,
  extent: Extent,
): Promise<WholeAnswer> {
  const { estate } = job;
  const asked = await parseRead(estate, operation, given);
  const hasLimit = asked.limit !== undefined || asked.offset > 0;
  const reading = extent === "as limited" ? asked : { ...asked, offset: 0, limit: undefined };
  if (hasLimit && extent === "every row") job.note(LIMIT_IGNORED);
  const listing = new Listing(estate, reading);
  const { offset, limit = Number.POSITIVE_INFINITY } = reading;
  const packed = new PackedRecords();
  const places = limit > pageSize(reading) ? await listing.scan(packed) : undefined;
  if (!places) return wholeRecord(await readPage(estate, listing, { ...reading, limit }, given), ["data"]);
  const head = {
    operation,
    total: places.length,
    note: places.length === 0 ? emptyNote(reading.call) : undefined,
    filtered_here: listing.filteredHere || undefined,
    ...scopeNotes(estate),
  };
  return {
    head: plainJson(head),
    list: listOf("data", places.slice(offset, offset + limit), (place) => packed.get(place)),
  };
}

async function readPage(
  estate: Estate,
  listing: Listing,
  reading: ReadRequest & { limit: number },
  given: JsonRecord,
  cursor?: string,
): Promise<Result> {
  const { limit } = reading;
  const { operation } = reading.call;
  const { offset: _, limit: __, ...named } = given;
  const query = [operation, { ...named, body: isRecord(named.body) ? { ...named.body, pagination: undefined } : {} }];
  const position = cursor === undefined ? undefined : positionIn(cursor, query);

  // A continuation starts at the last row shown, to see that it has not moved.
  const size = position ? limit + 1 : limit;
  let offset = position?.offset ?? reading.offset;
  const reply = await listing.reply(offset, size);
  if (!isListReply(reply) || (Array.isArray(reply) && !reply.every(isRecord))) {
    return { operation, data: withoutAddresses(reply), ...scopeNotes(estate) };
  }
  let slice = listing.sliceOf(reply, offset, size);
  if (position && listing.anchorOf(slice.rows[0]) !== position.after) {
    offset = await listing.indexOf(position.after);
    slice = listing.sliceOf(await listing.reply(offset, size), offset, size);
  }
  const first = position ? offset + 1 : offset;
  const rows = slice.rows.slice(first - offset);
  return new Rows(rows.length, (kept) => ({
    operation,
    ...slice.otherFields,
    total: slice.total,
    offset: first,
    data: withoutAddresses(rows.slice(0, kept)),
    next_cursor:
      kept > 0 && (slice.more || kept < rows.length)
        ? cursorFor(query, { after: listing.anchorOf(rows[kept - 1]), offset: first + kept - 1 })
        : undefined,
    note: first + rows.length === 0 ? emptyNote(reading.call) : undefined,
    filtered_here: listing.filteredHere || undefined,
    ...scopeNotes(estate),
  }));
}
