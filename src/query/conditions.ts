import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { badArgument, columnOf } from "./columns.ts";
import { COMPARISONS_BY_SIGN, type Comparable, type Condition, OPERATORS, type Operator } from "./evaluate.ts";
import { valuesFor } from "./filter-values.ts";
import type { Resource } from "./resource.ts";
import type { RowSource } from "./row-source.ts";

const OTHER_SPELLINGS: Record<string, Operator> = {
  ...COMPARISONS_BY_SIGN,
  "=": "eq",
  in: "eq",
  "!=": "ne",
  not: "ne",
};
export const MOST_FILTER_VALUES = 500;

function operatorOf(word: string): Operator {
  const operator =
    OPERATORS.find((known) => known === word) ?? (Object.hasOwn(OTHER_SPELLINGS, word) && OTHER_SPELLINGS[word]);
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
export async function conditionsOf(estate: RowSource, resource: Resource, where: JsonRecord): Promise<Condition[]> {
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
