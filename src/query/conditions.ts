import { secretRefusal } from "../fabric/secrets.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { isTokenHandle, isUuid, tokenHandle } from "../util/ids.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { parsePrefix } from "../util/prefixes.ts";
import { readTime, timeAdvice } from "../util/time.ts";
import { badArgument, columnOf } from "./columns.ts";
import { COMPARISONS_BY_SIGN, type Comparable, type Condition, OPERATORS, type Operator } from "./evaluate.ts";
import { isIdOf, resourceOfColumn } from "./references.ts";
import type { Searchable } from "./resource.ts";
import type { RowSource } from "./row-source.ts";
import { asCode, folded, mbpsOf, numberOf, providerWord } from "./spelling.ts";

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

type FilterTerm = Omit<Condition, "values">;

const wrongValue = ({ name }: FilterTerm, what: string) => badArgument(`The filter on ${quoted(name)} takes ${what}.`);

async function timeValue(estate: RowSource, test: FilterTerm, text: string): Promise<Comparable> {
  const time = await readTime(text, estate);
  if (!time) throw wrongValue(test, timeAdvice(text));
  const { operator } = test;
  if (operator === "eq" || operator === "ne") return time.period;
  return operator === "gt" ? time.after : operator === "lte" ? time.end : time.start;
}

function numberValue(test: FilterTerm, text: string): number {
  const isBandwidth = /_mbps$|bandwidth$/i.test(test.name);
  const number = isBandwidth ? mbpsOf(text) : numberOf(text);
  if (Number.isFinite(number)) return number;
  throw wrongValue(
    test,
    `a number${isBandwidth ? ' of Mbps, or a size such as "1G"' : ""}. To compare, write {"gte": 1000}`,
  );
}

async function wordValues(estate: RowSource, { name, column, operator }: FilterTerm, text: string): Promise<string[]> {
  const resource = operator !== "contains" && resourceOfColumn(estate.resources, name);
  if (resource && !isIdOf(resource, text)) return [folded((await estate.find(resource, text)).uuid)];
  const other = column.kind === "code" ? asCode(text) : column.namesProvider && providerWord(text);
  return other && other !== text ? [text, other] : [text];
}

/** What one value of a filter stands for: any of these. A value that cannot mean anything there is refused. */
async function valuesFor(estate: RowSource, test: FilterTerm, value: unknown): Promise<Comparable[]> {
  const { name, column, operator } = test;
  const isEquality = operator === "eq" || operator === "ne";
  if (value === null && isEquality) return [null];
  if (typeof value !== "string" && typeof value !== "number" && typeof value !== "boolean") {
    throw wrongValue(test, "text, a number or a list of them");
  }
  const text = folded(value);
  if (column.kind === "handle") {
    if (operator !== "eq" || !(isUuid(text) || isTokenHandle(text))) throw secretRefusal(name);
    return [isUuid(text) ? tokenHandle(text) : text];
  }
  if (operator === "contains") return wordValues(estate, test, text);
  if (column.kind === "time") return [await timeValue(estate, test, String(value))];
  if (column.kind === "number") return [numberValue(test, text)];
  if (column.kind && !isEquality)
    throw wrongValue(test, `eq, ne or contains. Its values have no order for ${operator}`);
  if (column.kind === "prefix" && !parsePrefix(text))
    throw wrongValue(test, 'an address or a prefix. For part of one, write {"contains": ...}');
  if (column.kind === "flag" && text !== "true" && text !== "false") throw wrongValue(test, "true or false");
  return wordValues(estate, test, text);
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
export async function conditionsOf(estate: RowSource, resource: Searchable, where: JsonRecord): Promise<Condition[]> {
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
