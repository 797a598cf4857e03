import type { WholeAnswer } from "../query/whole-answer.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";

export type FlatCell = string | number | boolean | undefined;

const isPlainItem = (item: unknown) => typeof item !== "object" && !String(item).includes(";");

function cellOf(value: unknown): FlatCell {
  if (typeof value !== "object" || value === null) return (value ?? undefined) as FlatCell;
  return Array.isArray(value) && value.every(isPlainItem) ? value.join("; ") : JSON.stringify(value);
}

/** Totals in several currencies, as one record for each, so that every amount gets a cell that can be summed. */
function byCurrency(value: unknown): JsonRecord | undefined {
  if (!Array.isArray(value) || !value.every((item) => isRecord(item) && typeof item.currency === "string")) return;
  const totals = Object.fromEntries(value.map(({ currency, ...amounts }) => [currency, amounts]));
  return value.length && Object.keys(totals).length === value.length ? totals : undefined;
}

/** A record as cells by their dotted paths. A list stays in one cell: joined if it is of plain values, or else as JSON. */
export function flattened(record: JsonRecord, prefix = "", cells = new Map<string, FlatCell>()) {
  for (const [key, given] of Object.entries(record)) {
    const value = byCurrency(given) ?? given;
    if (isRecord(value)) flattened(value, `${prefix}${key}.`, cells);
    else cells.set(prefix + key, cellOf(value));
  }
  return cells;
}

/** The rows of an answer. One that has no list is a single row. */
export function mainRows({ head, list }: WholeAnswer) {
  return list ?? { count: 1, columns: undefined, rows: () => [head] };
}
