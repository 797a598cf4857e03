import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { badArgument, columnOf, orderingColumnOf } from "../columns.ts";
import { digestOf, lostPosition } from "../cursor.ts";
import type { Item } from "../item.ts";
import type { Column, Searchable } from "../resource.ts";
import type { Filters } from "../selection.ts";
import { grouped, type SortKey, sharedRows, sortRows, type TableRow } from "../table.ts";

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

export const limitOf = ({ limit, groupBy }: Search) => limit ?? (groupBy ? LARGEST_LIMIT : USUAL_LIMIT);

function orderOf(sort: string[]): { name: string; descending: boolean }[] {
  return sort.map((text) => {
    const [, sign, name = "", word] = /^([+-]?)(.*?)(?:[ :](asc|desc))?$/is.exec(text) ?? [];
    return { name, descending: sign === "-" || word?.toLowerCase() === "desc" };
  });
}

/** The rows that follow the one whose key has this digest. */
export function rowsAfter(entries: TableRow[], after: string | undefined): TableRow[] {
  if (after === undefined) return entries;
  const index = entries.findIndex(({ key }) => digestOf(key) === after);
  if (index < 0) throw lostPosition();
  return entries.slice(index + 1);
}

/** The table that a search asks for: its columns, its groups and its order. */
export class Layout {
  /** The columns of the answer. A row's cells can go on past them, with what it is sorted on. */
  readonly header: string[];
  /** Every column that is read from a row. */
  readonly read: string[];
  readonly #resource: Searchable;
  readonly #columns: Column[];
  readonly #sortKeys: SortKey[];
  readonly #groupOf: ReturnType<typeof sharedRows> | undefined;

  constructor(resource: Searchable, { fields, groupBy, sort, where = {} }: Search) {
    if (groupBy && fields) throw badArgument("group_by gives counts, so it takes no fields.");
    const order = orderOf(sort ?? (groupBy ? ["-count"] : []));
    const sortedOn = order.map(({ name }) => name);
    // What a search filtered or sorted on is part of its answer.
    const shown = [...new Set(groupBy ?? fields ?? [...resource.shown, ...Object.keys(where), ...sortedOn])];
    this.#resource = resource;
    this.#groupOf = groupBy && sharedRows();
    this.header = groupBy ? [...shown, "count"] : shown;
    this.read = groupBy ? shown : [...new Set([...shown, ...sortedOn])];
    this.#columns = this.read.map((name) =>
      (groupBy || sortedOn.includes(name) ? orderingColumnOf : columnOf)(resource, name),
    );
    const names = groupBy ? this.header : this.read;
    this.#sortKeys = order.map(({ name, descending }) => {
      const index = names.indexOf(name);
      if (index < 0) throw badArgument(`Groups are sorted by ${names.join(" or ")}, not by ${quoted(name)}.`);
      return { index, descending, isTime: this.#columns[index]?.kind === "time" };
    });
  }

  get isSorted(): boolean {
    return this.#sortKeys.length > 0;
  }

  entryOf(id: string, view: Item, row: JsonRecord): TableRow {
    const cells = this.#columns.map((column) => column.read(view, row));
    if (this.#groupOf) return this.#groupOf(cells);
    // With what it is ordered by in its key, a row that moves is no longer the row that a cursor follows.
    const place = this.isSorted ? this.#sortKeys.map(({ index }) => cells[index]).join() : view.name;
    return { key: `${id} ${place}`, cells };
  }

  /** Groups and sorts every matching row. */
  arrange(matching: TableRow[]): { entries: TableRow[]; groups?: number; notes: string[] } {
    const notes: string[] = [];
    const absent = this.read.filter(
      (name, index) => !(name in this.#resource.columns) && matching.every(({ cells }) => cells[index] === undefined),
    );
    if (absent.length && matching.length)
      notes.push(`No row has ${absent.join(" or ")}. Check the path with fabric_get.`);
    const { groups, overlap } = this.#groupOf ? grouped(matching) : { groups: undefined, overlap: false };
    if (overlap)
      notes.push("A row with several values counts in the group of each, so counts add up to more than total.");
    if (this.isSorted) sortRows(groups ?? matching, this.#sortKeys);
    return { entries: groups ?? matching, groups: groups?.length, notes };
  }
}
