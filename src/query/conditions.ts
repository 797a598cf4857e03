import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import type { Period } from "../util/time.ts";
import { badArgument, columnOf } from "./columns.ts";
import type { Estate } from "./estate.ts";
import { valuesFor } from "./filter-values.ts";
import type { Item } from "./item.ts";
import type { Column, Resource, Scalar } from "./resource.ts";
import { folded, spellsPart, spellsWhole } from "./spelling.ts";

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

/** Lower-case text, a number, a time in milliseconds or a period. Null stands for no value. */
export type Comparable = string | number | Period | null;

export interface Condition {
  name: string;
  column: Column;
  operator: Operator;
  /** Any one of them. */
  values: Comparable[];
}

function operatorOf(word: string): Operator {
  const operator = OPERATORS.find((known) => known === word) ?? (Object.hasOwn(SYMBOLS, word) && SYMBOLS[word]);
  if (operator) return operator;
  throw badArgument(
    `${quoted(word)} is not an operator.${didYouMean(word, OPERATORS)}`,
    `Use ${OPERATORS.join(", ")}.`,
  );
}

/** Equality with one period becomes two comparisons, which Fabric can apply. */
function asBounds(condition: Condition): Condition[] {
  const [period, another] = condition.values;
  if (condition.operator !== "eq" || !period || typeof period !== "object" || another !== undefined) return [condition];
  return [
    { ...condition, operator: "gte", values: [period.from] },
    { ...condition, operator: "lt", values: [period.to] },
  ];
}

/** Reads `{column: value | [any of] | {operator: value}}`. */
export async function conditionsOf(estate: Estate, resource: Resource, where: JsonRecord): Promise<Condition[]> {
  const conditions: Condition[] = [];
  for (const [name, given] of Object.entries(where)) {
    if (given === undefined) continue;
    const column = columnOf(resource, name);
    const tests = Object.entries(isRecord(given) ? given : { eq: given });
    if (tests.length === 0) throw badArgument(`The filter on ${quoted(name)} names no operator.`);
    for (const [word, value] of tests) {
      const test = { name, column, operator: operatorOf(word) };
      const typed = [value].flat();
      if (typed.length === 0) throw badArgument(`The filter on ${quoted(name)} has an empty list.`);
      if (typed.length > MOST_FILTER_VALUES) throw badArgument(`A filter takes at most ${MOST_FILTER_VALUES} values.`);
      const values: Comparable[] = [];
      // One at a time, since each name in the list is a look-up and the first unknown one ends the call.
      for (const one of new Set(typed)) values.push(...(await valuesFor(estate, test, one)));
      conditions.push(...asBounds({ ...test, values }));
    }
  }
  return conditions;
}

/** Negative if `a` comes first. Numbers compare as numbers even when written as text, and never with a word. */
function order(a: string | number, b: string | number): number {
  const [first, second] = [Number(a === "" ? Number.NaN : a), Number(b === "" ? Number.NaN : b)];
  if (Number.isNaN(first) && Number.isNaN(second)) return a < b ? -1 : a > b ? 1 : 0;
  return first - second;
}

const TESTS: Record<Exclude<Operator, "ne">, (has: string | number, wanted: string | number) => boolean> = {
  eq: (has, wanted) => (typeof has === "string" ? spellsWhole(has, String(wanted)) : has === wanted),
  contains: (has, wanted) => spellsPart(String(has), String(wanted)),
  gt: (has, wanted) => order(has, wanted) > 0,
  gte: (has, wanted) => order(has, wanted) >= 0,
  lt: (has, wanted) => order(has, wanted) < 0,
  lte: (has, wanted) => order(has, wanted) <= 0,
};

/** The values of a row that a filter on this column is compared with. */
export function heldBy(column: Column, view: Item, row: JsonRecord): Scalar[] {
  const cell = column.compared ? column.compared(view) : column.read(view, row);
  return Array.isArray(cell) ? cell : cell === undefined ? [] : [cell];
}

export function meets({ column, operator, values }: Condition, view: Item, row: JsonRecord): boolean {
  const kind = operator === "contains" ? undefined : column.kind;
  const held = heldBy(column, view, row).map((value) =>
    kind === "time" ? Date.parse(String(value)) : kind === "number" ? Number(value) : folded(value),
  );
  const test = TESTS[operator === "ne" ? "eq" : operator];
  const found = values.some((wanted) => {
    if (wanted === null) return held.length === 0;
    if (typeof wanted === "object") return held.some((has) => Number(has) >= wanted.from && Number(has) < wanted.to);
    return held.some((has) => !Number.isNaN(has) && test(has, wanted));
  });
  return found !== (operator === "ne");
}
