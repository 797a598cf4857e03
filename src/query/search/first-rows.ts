import type { Call } from "../../fabric/catalogue.ts";
import { isRecord, type JsonRecord, listAt } from "../../util/json.ts";
import { digestOf, type RowPosition } from "../cursor.ts";
import type { Estate } from "../estate.ts";
import type { Item } from "../item.ts";
import { isRefused, keyOf, largestPage, type Page } from "../pager.ts";
import type { Clause } from "../resource.ts";
import type { Selection } from "../selection.ts";
import type { TableRow } from "../table.ts";

export interface ShownRows {
  entries: TableRow[];
  total: number;
  dead: number;
  more: boolean;
}

interface Wanted {
  limit: number;
  position?: RowPosition;
}

type EntryOf = (view: Item, row: JsonRecord) => TableRow;

const SAMPLE = 20;
// Below this a scan takes no more requests than the checks here would.
const SMALLEST_LIST = 300;

function undefinedIfRefused(error: unknown): undefined {
  if (!isRefused(error)) throw error;
}

/** A read that may turn out not to be needed. Its failure then matters to nobody. */
function readAhead<T>(reading: Promise<T>): Promise<T> {
  reading.catch(() => {});
  return reading;
}

/** The same search from its other end, which shows the last rows before anybody knows how many there are. */
function reversed(call: Call): Call {
  const sort = listAt(call.body, "sort").map((order) => ({ ...(order as JsonRecord), direction: "DESC" }));
  return { ...call, body: { ...(isRecord(call.body) ? call.body : {}), sort } };
}

/**
 * A few rows of a long list, with Fabric's own totals, in place of a scan. That needs Fabric to be sent every filter,
 * and to be seen to apply them: on the first page, the last rows, the dead rows and each page that is shown.
 */
export class FirstRows {
  readonly #estate: Estate;
  readonly #selection: Selection;
  readonly #wanted: Wanted;
  readonly #deadRows: Clause;
  readonly #call: Call;
  /** Pages overlap by a row, which shows that none slipped between them. */
  readonly #step: number;
  readonly #pages = new Map<number, Promise<Page>>();
  #samples: Promise<[last: Page | undefined, dead: Page | undefined]> | undefined;

  private constructor(estate: Estate, selection: Selection, wanted: Wanted, deadRows: Clause) {
    this.#estate = estate;
    this.#selection = selection;
    this.#wanted = wanted;
    this.#deadRows = deadRows;
    this.#call = selection.resource.list(selection.pushed.clauses);
    this.#step = largestPage(this.#call.operation) - 1;
  }

  /**
   * Called before the list is opened. A cursor, or a limit of a page or more, says that the list is long, so what
   * else is needed is then asked for together with the first page.
   */
  static prepare(estate: Estate, selection: Selection, wanted: Wanted): FirstRows | undefined {
    const { resource, pushed } = selection;
    const { limit, position } = wanted;
    if (estate.scope.projects || !pushed.exact || !resource.deadRows) return undefined;
    if (position && position.offset === undefined) return undefined;
    const firstRows = new FirstRows(estate, selection, wanted, resource.deadRows);
    if (position || limit > firstRows.#step) {
      firstRows.#readSamples();
      const start = position?.offset ?? 0;
      if (start > 0) firstRows.#pageAt(start);
      // Dead rows are left out, so even a limit of one page needs some of the next.
      if (limit > firstRows.#step) firstRows.#pageAt(start + firstRows.#step);
    }
    return firstRows;
  }

  /** Gives nothing if the list has to be scanned after all. */
  async read(firstPage: Page, entryOf: EntryOf): Promise<ShownRows | undefined> {
    const selection = this.#selection;
    const { limit, position } = this.#wanted;
    const { total = 0 } = firstPage;
    const isShort = total <= (this.#samples ? firstPage.rows.length : SMALLEST_LIST);
    const allMatch = (page: Page) => page.rows.every((row) => selection.matches(selection.viewOf(row), row));
    const isConsistent = (page: Page) => page.total === total && page.rows.length > 0 && allMatch(page);
    if (isShort || !selection.pushed.exact || !isConsistent(firstPage)) return undefined;

    const start = position?.offset ?? 0;
    this.#pages.set(0, Promise.resolve(firstPage));
    for (let offset = start; offset < Math.min(start + limit, total - 1); offset += this.#step) this.#pageAt(offset);
    const [last, deadRows] = await this.#readSamples();
    if (!last || !isConsistent(last) || deadRows?.total === undefined || !allMatch(deadRows)) return undefined;
    // If Fabric ignored the order, these are not the last rows.
    if (keyOf(last.rows[0] ?? {}) === keyOf(firstPage.rows[0] ?? {})) return undefined;
    if (!deadRows.rows.every((row) => selection.viewOf(row).dead)) return undefined;

    const entries: TableRow[] = [];
    const seen = new Set<string>();
    let deadSeen = 0;
    // The row that the next page has to start with, and where it is.
    let anchor = position && { offset: start, after: position.after };
    do {
      let offset = anchor?.offset ?? 0;
      const page = await this.#pageAt(offset);
      if (!isConsistent(page)) return undefined;
      const rows = page.rows.map((row) => {
        const view = selection.viewOf(row);
        return {
          id: keyOf(row),
          isHidden: view.dead && !selection.includesDead,
          ...entryOf(view, row),
          offset: offset++,
        };
      });
      if (anchor && digestOf(rows.shift()?.key ?? "") !== anchor.after) return undefined;
      for (const { id, isHidden, ...entry } of rows) {
        // A repeated row means that Fabric's total is not a count of resources.
        if (seen.has(id)) return undefined;
        seen.add(id);
        if (isHidden) deadSeen++;
        else entries.push(entry);
      }
      const lastRow = rows.at(-1);
      if (!lastRow && offset < total) return undefined;
      anchor = lastRow && offset < total ? { offset: lastRow.offset, after: digestOf(lastRow.key) } : undefined;
    } while (anchor && entries.length < limit);
    if (deadSeen > deadRows.total) return undefined;
    const more = entries.length > limit || anchor !== undefined;
    return { entries: entries.slice(0, limit), total: total - deadRows.total, dead: deadRows.total, more };
  }

  #pageAt(offset: number): Promise<Page> {
    const page = this.#pages.get(offset) ?? readAhead(this.#estate.page(this.#call, offset));
    this.#pages.set(offset, page);
    return page;
  }

  #readSamples() {
    const { resource, pushed, includesDead } = this.#selection;
    const sample = (call: Call) => this.#estate.page(call, 0, SAMPLE).catch(undefinedIfRefused);
    this.#samples ??= readAhead(
      Promise.all([
        sample(reversed(this.#call)),
        includesDead ? { rows: [], total: 0 } : sample(resource.list([...pushed.clauses, this.#deadRows])),
      ]),
    );
    return this.#samples;
  }
}
