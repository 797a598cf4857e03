import { quoted } from "../text/escape.ts";
import { isTokenHandle, isUuid, tokenHandle } from "../text/ids.ts";
import { isRecord, type JsonRecord } from "../text/json.ts";
import { didYouMean } from "../text/nearest.ts";
import { secretRefusal } from "../text/secrets.ts";
import { badArgument, columnOf } from "./columns.ts";
import type { Item } from "./item.ts";
import type { Column, Resource, Scalar } from "./resource.ts";
import { DAY_MS, instantOf, isDay, isRelativeTime, TIME_FORMS } from "./time.ts";

export const OPERATORS = ["eq", "ne", "gt", "gte", "lt", "lte", "contains"] as const;
export type Operator = (typeof OPERATORS)[number];
const SYMBOLS: Record<string, Operator> = {
  "=": "eq",
  in: "eq",
  "!=": "ne",
  not: "ne",
  ">": "gt",
  ">=": "gte",
  "<": "lt",
  "<=": "lte",
};
export const MOST_FILTER_VALUES = 500;

/** Lower-case text, a number, or a time in milliseconds. Null stands for no value. */
type Comparable = string | number | null;

export interface Condition {
  name: string;
  column: Column;
  operator: Operator;
  /** Any one of them. */
  values: Comparable[];
}

/** A value as it is compared: case, surrounding space and the form of an accent do not matter. */
export const folded = (value: Scalar = "") => String(value).normalize().trim().toLowerCase();

function comparable(name: string, { kind }: Column, operator: Operator, value: unknown): Comparable {
  if (value === null && (operator === "eq" || operator === "ne")) return null;
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
    throw badArgument(`The filter on ${quoted(name)} takes text, a number or a list of them.`);
  }
  const text = folded(value);
  if (kind === "handle") {
    if (operator !== "eq" || !(isUuid(text) || isTokenHandle(text))) throw secretRefusal(name);
    return isUuid(text) ? tokenHandle(text) : text;
  }
  if (operator === "contains") return text;
  const need = (what: string) => badArgument(`The filter on ${quoted(name)} takes ${what}.`);
  if (kind === "flag" && text !== "true" && text !== "false") throw need("true or false");
  if (kind !== "time" && kind !== "number") return text;
  const number = kind === "time" ? instantOf(text) : Number(text || Number.NaN);
  if (number !== undefined && Number.isFinite(number)) return number;
  throw need(kind === "time" ? TIME_FORMS : 'a number. To compare, write {"gte": 1000}');
}

/** A bare "7d" means the last seven days, "+7d" the next seven, and a date or "yesterday" that whole day. */
function periodOf(text: string): Partial<Record<Operator, string>> | undefined {
  if (isRelativeTime(text)) return text.trim().startsWith("+") ? { gte: "0d", lte: text } : { gte: text, lte: "0d" };
  const start = isDay(text) ? instantOf(text) : undefined;
  return start === undefined ? undefined : { gte: text, lt: new Date(start + DAY_MS).toISOString() };
}

/** Reads `{column: value | [any of] | {operator: value}}`. */
export function conditionsOf(resource: Resource, where: JsonRecord): Condition[] {
  return Object.entries(where).flatMap(([name, given]) => {
    if (given === undefined) return [];
    const column = columnOf(resource, name);
    const period = column.kind === "time" && typeof given === "string" ? periodOf(given) : undefined;
    const tests = Object.entries(period ?? (isRecord(given) ? given : { eq: given }));
    if (tests.length === 0) throw badArgument(`The filter on ${quoted(name)} names no operator.`);
    return tests.map(([word, value]) => {
      const operator = OPERATORS.find((known) => known === word) ?? (Object.hasOwn(SYMBOLS, word) && SYMBOLS[word]);
      if (!operator) {
        throw badArgument(
          `${quoted(word)} is not an operator.${didYouMean(word, OPERATORS)}`,
          `Use ${OPERATORS.join(", ")}.`,
        );
      }
      const values = [value].flat().map((one) => comparable(name, column, operator, one));
      if (values.length === 0) throw badArgument(`The filter on ${quoted(name)} has an empty list.`);
      if (values.length > MOST_FILTER_VALUES) throw badArgument(`A filter takes at most ${MOST_FILTER_VALUES} values.`);
      return { name, column, operator, values };
    });
  });
}

/** Negative if `a` comes first. Numbers compare as numbers, even where one of them is written as text. */
function order(a: string | number, b: string | number): number {
  const apart = a === "" || b === "" ? Number.NaN : Number(a) - Number(b);
  return Number.isNaN(apart) ? (a < b ? -1 : a > b ? 1 : 0) : apart;
}

const TESTS: Record<Exclude<Operator, "ne">, (has: string | number, wanted: string | number) => boolean> = {
  eq: (has, wanted) => has === wanted,
  contains: (has, wanted) => String(has).includes(String(wanted)),
  gt: (has, wanted) => order(has, wanted) > 0,
  gte: (has, wanted) => order(has, wanted) >= 0,
  lt: (has, wanted) => order(has, wanted) < 0,
  lte: (has, wanted) => order(has, wanted) <= 0,
};

export function meets({ column, operator, values }: Condition, view: Item, row: JsonRecord): boolean {
  const cell = column.compared ? column.compared(view) : column.read(view, row);
  const kind = operator === "contains" ? undefined : column.kind;
  const held = (Array.isArray(cell) ? cell : cell === undefined ? [] : [cell]).map((value) =>
    kind === "time" ? Date.parse(String(value)) : kind === "number" ? Number(value) : folded(value),
  );
  const test = TESTS[operator === "ne" ? "eq" : operator];
  const found = values.some((wanted) =>
    wanted === null ? held.length === 0 : held.some((has) => !Number.isNaN(has) && test(has, wanted)),
  );
  return found !== (operator === "ne");
}
