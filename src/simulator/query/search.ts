import { demand } from "../errors.ts";
import { at, listAt, type Row, textAt } from "../json.ts";
import { checkFilter, comparable, compileFilter, type Dialect, someValue } from "./filter.ts";

const DEFAULT_LIMIT = 20;
const MAX_LIMIT = 100;

export interface Page {
  pagination: Row;
  data: readonly Row[];
}

/** One page of `rows`. `paging` is a query string's values or a search's `pagination`. */
export function page(rows: readonly Row[], paging: unknown, maxLimit = MAX_LIMIT, code = "EQ-3036013"): Page {
  const offset = Number(at(paging, "/offset") ?? 0);
  const limit = Number(at(paging, "/limit") ?? DEFAULT_LIMIT);
  demand(Number.isInteger(offset) && offset >= 0, "offset", "Must be 0 or more", code);
  demand(Number.isInteger(limit) && limit >= 1 && limit <= maxLimit, "limit", `Must be from 1 to ${maxLimit}`, code);
  const link = (from: number) => `/search?offset=${from}&limit=${limit}`;
  const next = offset + limit < rows.length ? link(offset + limit) : null;
  const previous = offset > 0 ? link(Math.max(0, offset - limit)) : null;
  return {
    pagination: { offset, limit, total: rows.length, next, previous },
    data: rows.slice(offset, offset + limit),
  };
}

/** The reply of a list that takes no offset or limit. */
export const whole = (rows: readonly Row[]): Page => ({
  pagination: { offset: 0, limit: rows.length, total: rows.length },
  data: rows,
});

function sortKey(row: Row, fields: string[]): string | number {
  let key = "";
  someValue(row, fields, (value) => {
    key = value;
    return true;
  });
  return comparable(key);
}

function compare(a: string | number, b: string | number): number {
  if (typeof a !== typeof b) return typeof a === "string" ? -1 : 1;
  return a < b ? -1 : Number(a > b);
}

/** The rows that a search body selects, in the order it asks for. */
export function select(rows: readonly Row[], body: unknown, dialect: Dialect): Row[] {
  const filter = at(body, "/filter");
  checkFilter(filter, dialect);
  let selected = rows.filter(compileFilter(filter, dialect));
  if (dialect.hidesDeleted && !JSON.stringify(filter ?? {}).includes("DEPROVISIONED"))
    selected = selected.filter((row) => row.state !== "DEPROVISIONED");
  // Sorting is stable, so going from the last criterion to the first gives the combined order.
  const criteria = at(body, "/sort") ? listAt(body, "/sort") : (dialect.sort ?? []);
  for (const criterion of criteria.toReversed()) {
    const fields = textAt(criterion, "/property").split("/").slice(1);
    const sign = textAt(criterion, "/direction") === "ASC" ? 1 : -1;
    selected = selected
      .map((row) => ({ row, key: sortKey(row, fields) }))
      .sort((a, b) => sign * compare(a.key, b.key))
      .map(({ row }) => row);
  }
  return selected;
}
