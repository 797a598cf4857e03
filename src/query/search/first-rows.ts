import type { JsonRecord } from "../../util/json.ts";
import { digestOf, type RowPosition } from "../cursor.ts";
import type { Estate } from "../estate.ts";
import type { Item } from "../item.ts";
import { isRefused, keyOf, type Page } from "../pager.ts";
import type { OpenedList, Selection } from "../selection.ts";
import type { TableRow } from "../table.ts";

export interface ShownRows {
  entries: TableRow[];
  total: number;
  dead: number;
  more: boolean;
}

const SAMPLE = 20;
// Below this a scan takes no more requests than the checks here would.
const SMALLEST_LIST = 300;

/**
 * A few rows of a long list, with Fabric's own totals, in place of a scan. Gives nothing unless Fabric was sent every
 * filter and is seen to have applied them: on the first page, the last, the dead rows and each page that is shown.
 */
export async function firstRowsOf(
  estate: Estate,
  selection: Selection,
  { call, firstPage }: OpenedList,
  entryOf: (view: Item, row: JsonRecord) => TableRow,
  { limit, position }: { limit: number; position?: RowPosition },
): Promise<ShownRows | undefined> {
  const { resource, pushed, includesDead } = selection;
  const { total = 0 } = firstPage;
  if (estate.scope.projects || !pushed.exact || !resource.deadRows || total <= SMALLEST_LIST) return undefined;
  if (position && position.offset === undefined) return undefined;

  const allMatch = (page: Page) => page.rows.every((row) => selection.matches(selection.viewOf(row), row));
  const isConsistent = (page: Page) => page.total === total && page.rows.length > 0 && allMatch(page);
  if (!isConsistent(firstPage)) return undefined;
  const start = position?.offset ?? 0;
  const [startPage, last, deadRows] = await Promise.all([
    start === 0 ? firstPage : estate.page(call, start),
    estate.page(call, total - SAMPLE, SAMPLE),
    includesDead
      ? { rows: [], total: 0 }
      : estate.page(resource.list([...pushed.clauses, resource.deadRows]), 0, SAMPLE).catch((error) => {
          if (isRefused(error)) return undefined;
          throw error;
        }),
  ]);
  if (!isConsistent(last) || deadRows?.total === undefined || !allMatch(deadRows)) return undefined;
  if (!deadRows.rows.every((row) => selection.viewOf(row).dead)) return undefined;
  const [anchor = {}] = startPage.rows;
  if (position && digestOf(entryOf(selection.viewOf(anchor), anchor).key) !== position.after) return undefined;

  const entries: TableRow[] = [];
  const seen = new Set<string>();
  let [page, offset, deadSeen] = [startPage, start, 0];
  for (;;) {
    if (!isConsistent(page)) return undefined;
    for (const row of page.rows) {
      // A repeated row means that Fabric's total is not a count of resources.
      if (seen.has(keyOf(row))) return undefined;
      seen.add(keyOf(row));
      const view = selection.viewOf(row);
      if (view.dead && !includesDead) deadSeen++;
      else if (!position || offset > start) entries.push({ ...entryOf(view, row), offset });
      offset++;
    }
    if (entries.length >= limit || offset >= total) break;
    page = await estate.page(call, offset);
  }
  if (deadSeen > deadRows.total) return undefined;
  const more = entries.length > limit || offset < total;
  return { entries: entries.slice(0, limit), total: total - deadRows.total, dead: deadRows.total, more };
}
