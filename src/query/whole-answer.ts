import { isRecord, type JsonRecord } from "../util/json.ts";
import type { Cell } from "./resource.ts";
import { type Result, Rows, Verbatim } from "./result.ts";
import { WithoutAddresses } from "./strip-hrefs.ts";

/** The list that an answer is mainly made of. */
export interface MainList {
  /** Its name in the answer: `rows`, `data`, `findings` or another. */
  field: string;
  count: number;
  /** Absent where the fields differ from row to row. */
  columns?: string[];
  /** Each call starts again. A row is made as it is asked for, so hold on to as few as possible. */
  rows(): Iterable<JsonRecord>;
}

/** All of a tool's answer as plain JSON: no page, no cursor, and no text capped or escaped. */
export interface WholeAnswer {
  /** Every field but the main list. `partial` and `could_not_read` are here. */
  head: JsonRecord;
  /** Absent for an answer that is one record. */
  list?: MainList;
}

/** Whether a `limit` or an `offset` in a tool's arguments holds. In an export it does not. */
export type Extent = "every row" | "as limited";

export const LIMIT_IGNORED = "An export has every row, so its limit was not applied.";

const wholeLists = new WeakMap<object, readonly unknown[]>();

/** Marks a list that was shortened for a model. A whole answer has `all` in its place. */
export function standingFor<Short extends unknown[]>(all: readonly unknown[], short: Short): Short {
  wholeLists.set(short, all);
  return short;
}

function unwrapped(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return wholeLists.get(value) ?? value;
  if (value instanceof Verbatim) return value.text;
  return value instanceof WithoutAddresses ? value.value : value;
}

export const plainJson = (value: JsonRecord): JsonRecord => JSON.parse(JSON.stringify(value, unwrapped));

export function listOf<Kept>(field: string, kept: Kept[], rowOf: (kept: Kept) => JsonRecord): MainList {
  return {
    field,
    count: kept.length,
    *rows() {
      for (const each of kept) yield rowOf(each);
    },
  };
}

/** A search's table, with each row as a record. */
export function wholeTable({ rows, ...head }: JsonRecord): WholeAnswer {
  const columns = head.columns as string[];
  const recordOf = (cells: Cell[]) => Object.fromEntries(columns.map((name, index) => [name, cells[index] ?? null]));
  return { head: plainJson(head), list: { ...listOf("rows", rows as Cell[][], recordOf), columns } };
}

/** A result with all the rows that it holds, and no cursor to others. */
export function uncut(result: Result): JsonRecord {
  return result instanceof Rows ? { ...result.render(result.count), next_cursor: undefined } : result;
}

/** The main list is the first of `fields` that is a list of records. */
export function wholeRecord(result: Result, fields: readonly string[] = []): WholeAnswer {
  const answer = plainJson(uncut(result));
  const field = fields.find((name) => Array.isArray(answer[name]) && answer[name].every(isRecord));
  if (!field) return { head: answer };
  const { [field]: rows, ...head } = answer;
  return { head, list: listOf(field, rows as JsonRecord[], (row) => row) };
}
