import type { JsonRecord } from "../util/json.ts";
import { overlap, parsePrefix, samePrefix } from "../util/prefixes.ts";
import type { Period } from "../util/time.ts";
import type { Item } from "./item.ts";
import type { Column, Scalar } from "./resource.ts";
import { folded, spellsLike, spellsPart, spellsWhole } from "./spelling.ts";

export const OPERATORS = ["eq", "ne", "gt", "gte", "lt", "lte", "contains"] as const;
export type Operator = (typeof OPERATORS)[number];

export const COMPARISONS_BY_SIGN: Record<string, "gt" | "gte" | "lt" | "lte"> = {
  ">": "gt",
  ">=": "gte",
  "<": "lt",
  "<=": "lte",
};

/** Lower-case text, a number, a time in milliseconds or a period. Null stands for no value. */
export type Comparable = string | number | Period | null;

export interface Condition {
  name: string;
  column: Column;
  operator: Operator;
  /** Any one of them. */
  values: Comparable[];
}

export function comparableOf(value: Scalar, kind?: Column["kind"]): string | number {
  if (kind === "time") return Date.parse(String(value));
  return kind === "number" ? Number(value === "" ? Number.NaN : value) : folded(value);
}

/** Negative if `a` comes first. Numbers compare as numbers even when written as text, and never with a word. */
function order(a: string | number, b: string | number): number {
  const [first, second] = [Number(comparableOf(a, "number")), Number(comparableOf(b, "number"))];
  if (Number.isNaN(first) && Number.isNaN(second)) return a < b ? -1 : a > b ? 1 : 0;
  return first - second;
}

const TESTS = {
  same: (held, wanted) => held === wanted,
  eq: (held, wanted) => (typeof held === "string" ? spellsWhole(held, String(wanted)) : held === wanted),
  contains: (held, wanted) => spellsPart(String(held), String(wanted)),
  like: (held, wanted) => spellsLike(String(held), String(wanted)),
  gt: (held, wanted) => order(held, wanted) > 0,
  gte: (held, wanted) => order(held, wanted) >= 0,
  lt: (held, wanted) => order(held, wanted) < 0,
  lte: (held, wanted) => order(held, wanted) <= 0,
} satisfies Record<string, (held: string | number, wanted: string | number) => boolean>;
export type ValueTest = keyof typeof TESTS;

/**
 * Every filter comes down to this, in our form or in Fabric's. It is `undefined` if either value is not the number or
 * the time that it should be.
 */
export function evaluate(
  held: string | number,
  test: ValueTest,
  wanted: string | number | Period,
): boolean | undefined {
  if (Number.isNaN(held) || Number.isNaN(wanted)) return undefined;
  return typeof wanted === "object"
    ? Number(held) >= wanted.from && Number(held) < wanted.to
    : TESTS[test](held, wanted);
}

/** The values of a row that a filter on this column is compared with. */
export function heldBy(column: Column, view: Item, row: JsonRecord): Scalar[] {
  const cell = column.compared ? column.compared(view) : column.read(view, row);
  return Array.isArray(cell) ? cell : cell === undefined ? [] : [cell];
}

/** Addresses are compared by value, since IPv6 has many spellings. Anything else that was typed is part of the text. */
function evaluatePrefix(held: string, test: ValueTest, wanted: string): boolean | undefined {
  const [ours, theirs] = [parsePrefix(held), parsePrefix(wanted)];
  if (!ours || !theirs) return evaluate(held, test, wanted);
  return (test === "contains" ? overlap : samePrefix)(ours, theirs);
}

export function meets({ column, operator, values }: Condition, view: Item, row: JsonRecord): boolean {
  const kind = operator === "contains" ? undefined : column.kind;
  const held = heldBy(column, view, row).map((value) => comparableOf(value, kind));
  const test = operator === "ne" ? "eq" : operator;
  const passes = (value: string | number, wanted: string | number | Period) =>
    column.kind === "prefix" ? evaluatePrefix(String(value), test, String(wanted)) : evaluate(value, test, wanted);
  const found = values.some((wanted) =>
    wanted === null ? held.length === 0 : held.some((value) => passes(value, wanted)),
  );
  return found !== (operator === "ne");
}
