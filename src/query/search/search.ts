import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { badArgument, columnOf, orderingColumnOf } from "../columns.ts";
import { cursorFor, digestOf, lostPosition, positionIn, type RowPosition } from "../cursor.ts";
import type { Estate } from "../estate.ts";
import type { Item } from "../item.ts";
import { keyOf } from "../pager.ts";
import { withheldNote } from "../project-list.ts";
import { Rows } from "../result.ts";
import { type Filters, Selection } from "../selection.ts";
import { grouped, sharedRows, sortRows, type TableRow } from "../table.ts";
import { FirstRows, type ShownRows } from "./first-rows.ts";
import { nearMisses } from "./near-miss.ts";

export interface Search extends Filters {
  resource: string;
  fields?: string[];
  /** Columns, each with `-` in front for descending. */
  sort?: string[];
  groupBy?: string[];
  limit?: number;
  cursor?: string;
}

const USUAL_LIMIT = 50;
export const LARGEST_LIMIT = 1000;

/** What a result says about the project list. It gives no count, which would tell of other projects. */
export function scopeNotes({ scope, withheldUnknown }: Estate): JsonRecord {
  return {
    scope: scope.projects && "Account data is limited to the projects in EQUINIX_MCP_PROJECTS.",
    withheld: withheldUnknown ? withheldNote : undefined,
  };
}

function orderOf(sort: string[]): { name: string; descending: boolean }[] {
  return sort.map((text) => {
    const [, sign, name = "", word] = /^([+-]?)(.*?)(?:[ :](asc|desc))?$/is.exec(text) ?? [];
    return { name, descending: sign === "-" || word?.toLowerCase() === "desc" };
  });
}

function rowsAfter(entries: TableRow[], position: RowPosition | undefined): TableRow[] {
  if (!position) return entries;
  const index = entries.findIndex(({ key }) => digestOf(key) === position.after);
  if (index < 0) throw lostPosition();
  return entries.slice(index + 1);
}

/** Rows or groups of one resource, as a table. */
export async function search(estate: Estate, asked: Search): Promise<Rows> {
  const { fields, cursor, limit: askedLimit, ...query } = asked;
  const { groupBy, where = {} } = query;
  const resource = estate.resourceNamed(query.resource);
  if (groupBy && fields) throw badArgument("group_by gives counts, so it takes no fields.");
  const limit = askedLimit ?? (groupBy ? LARGEST_LIMIT : USUAL_LIMIT);
  const position = cursor === undefined ? undefined : positionIn(cursor, query);

  const order = orderOf(query.sort ?? (groupBy ? ["-count"] : []));
  const sortedOn = order.map(({ name }) => name);
  // What a search filtered or sorted on is part of its answer.
  const shown = [...new Set(groupBy ?? fields ?? [...resource.shown, ...Object.keys(where), ...sortedOn])];
  const read = groupBy ? shown : [...new Set([...shown, ...sortedOn])];
  const columns = read.map((name) =>
    (groupBy || sortedOn.includes(name) ? orderingColumnOf : columnOf)(resource, name),
  );
  const names = groupBy ? [...read, "count"] : read;
  const sortKeys = order.map(({ name, descending }) => {
    const index = names.indexOf(name);
    if (index < 0) throw badArgument(`Groups are sorted by ${names.join(" or ")}, not by ${quoted(name)}.`);
    return { index, descending, isTime: columns[index]?.kind === "time" };
  });

  const selection = await Selection.of(estate, resource, query);
  const firstRows = sortKeys.length ? undefined : FirstRows.prepare(estate, selection, { limit, position });
  const sources = await selection.open();
  const shared = groupBy && sharedRows();
  const entryOf = (view: Item, row: JsonRecord) => {
    const cells = columns.map((column) => column.read(view, row));
    if (shared) return shared(cells);
    // With what it is ordered by in its key, a row that moves is no longer the row that a cursor follows.
    const place = sortKeys.length ? sortKeys.map(({ index }) => cells[index]).join() : view.name;
    return { key: `${keyOf(row)} ${place}`, cells };
  };
  const notes: string[] = [];
  let groupCount: number | undefined;
  async function scanned(): Promise<ShownRows> {
    const { kept, dead } = await selection.scan(entryOf, sources);
    const absent = read.filter(
      (name, index) => !(name in resource.columns) && kept.every(({ cells }) => cells[index] === undefined),
    );
    if (absent.length && kept.length) notes.push(`No row has ${absent.join(" or ")}. Check the path with fabric_get.`);
    const { groups, overlap } = groupBy ? grouped(kept) : { groups: undefined, overlap: false };
    if (overlap)
      notes.push("A row with several values counts in the group of each, so counts add up to more than total.");
    groupCount = groups?.length;
    if (sortKeys.length) sortRows(groups ?? kept, sortKeys);
    const rest = rowsAfter(groups ?? kept, position);
    return { entries: rest.slice(0, limit), total: kept.length, dead, more: rest.length > limit };
  }
  const window = sources[0] && (await firstRows?.read(sources[0].firstPage, entryOf));
  const { entries, total, dead, more } = window ?? (await scanned());
  if (total + dead === 0) notes.push(...(await nearMisses(estate, resource, selection.conditions)));
  for (const { name, values } of total ? selection.unusedExclusions : [])
    notes.push(`ne left nothing out: none of these rows has the ${name} ${quoted(String(values[0]))}.`);

  const width = groupBy ? names.length : shown.length;
  const rows = entries.map(({ cells }) => cells.slice(0, width));
  return new Rows(rows.length, (kept) => {
    const last = more || kept < rows.length ? entries[kept - 1] : undefined;
    return {
      total,
      groups: groupCount,
      dead_hidden: dead || undefined,
      columns: names.slice(0, width),
      rows: rows.slice(0, kept),
      next_cursor: last && cursorFor(query, { after: digestOf(last.key), offset: last.offset }),
      filtered_here: selection.appliedHere.size ? [...selection.appliedHere] : undefined,
      note: notes.join(" ") || undefined,
      ...scopeNotes(estate),
    };
  });
}
