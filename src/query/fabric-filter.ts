import { isTokenHandle, tokenHandle } from "../util/ids.ts";
import { isRecord, type JsonRecord, listAt } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import { COMPARISONS_BY_SIGN, comparableOf, evaluate, type ValueTest } from "./evaluate.ts";
import { ITEM_PROPERTIES, valuesAt } from "./resource.ts";

export const isTimeProperty = (property: string) => /(^|\/)time$|Date(Time)?$|ChangedAt$/.test(property);

/** The expressions of a filter in Fabric's own form, however they are nested. */
export function leavesIn(filter: unknown): JsonRecord[] {
  if (!isRecord(filter)) return [];
  const members = [...listAt(filter, "and"), ...listAt(filter, "or")];
  return [...("property" in filter ? [filter] : []), ...members.flatMap(leavesIn)];
}

/** The parts of a filter that must all hold. */
function partsOf(filter: unknown): unknown[] {
  const [all, any] = [listAt(filter, "and"), listAt(filter, "or")];
  if (all.length && any.length) return [...all.flatMap(partsOf), { or: any }];
  if (all.length || any.length === 1) return [...all, ...any].flatMap(partsOf);
  return leavesIn(filter).length ? [filter] : [];
}

export const isOnProject = ({ property }: JsonRecord) => property === ITEM_PROPERTIES.project_id;

/** A filter in two halves that must both hold: what bears on the project, and the rest. */
export function splitOnProject(filter: unknown): { onProject: JsonRecord; rest: JsonRecord | undefined } {
  const parts = partsOf(filter);
  const rest = parts.filter((part) => !leavesIn(part).some(isOnProject));
  return {
    onProject: { and: parts.filter((part) => !rest.includes(part)) },
    rest: rest.length ? { and: rest } : undefined,
  };
}

/** Whether one value of a row certainly fails one of Fabric's expressions. */
function fails(property: string, operator: string, held: string, wanted: string[]): boolean {
  const kind = isTimeProperty(property) ? "time" : "number";
  const asText = (test: ValueTest, value: string) => evaluate(comparableOf(held), test, comparableOf(value));
  const asAmount = (test: ValueTest, value = "") => evaluate(comparableOf(held, kind), test, comparableOf(value, kind));
  const equals = (value: string) =>
    asText(value.endsWith("*") ? "like" : "same", value) ||
    asAmount("same", value) ||
    (isTokenHandle(held) && held === tokenHandle(value));
  const [first, second] = wanted;
  if (operator === "=" || operator === "IN") return !wanted.some(equals);
  if (operator === "!=" || operator === "NOT IN") return wanted.includes(held);
  if (operator === "LIKE" || operator === "ILIKE") return !wanted.some((value) => asText("like", value));
  if (operator === "BETWEEN") return (asAmount("lt", first) || asAmount("gt", second)) === true;
  if (operator === "NOT BETWEEN") return (asAmount("gte", first) && asAmount("lte", second)) === true;
  const comparison = Object.hasOwn(COMPARISONS_BY_SIGN, operator) && COMPARISONS_BY_SIGN[operator];
  return !!comparison && asAmount(comparison, first) === false;
}

/**
 * Whether a row certainly does not meet a filter, which shows that Fabric ignored it. Some properties are not fields
 * of the row and some operators are loosely documented, so a row gets the benefit of any doubt. Where Fabric never
 * saw the filter, `mustHold` also rules out a row that lacks the property.
 */
export function contradicts(row: JsonRecord, filter: unknown, mustHold = false): boolean {
  if (!isRecord(filter)) return false;
  const alternatives = listAt(filter, "or");
  if (listAt(filter, "and").some((member) => contradicts(row, member, mustHold))) return true;
  if (alternatives.length && alternatives.every((member) => contradicts(row, member, mustHold))) return true;
  const { property, operator } = filter;
  // A subject also matches the events of what lies under it.
  if (typeof property !== "string" || property === "/subject") return false;
  const held = valuesAt(row, splitPath(property)).filter((value) => typeof value !== "object");
  const wanted = listAt(filter, "values").map(String);
  if (operator === "IS NULL") return held.length > 0;
  return (
    (mustHold || held.length > 0) && held.every((value) => fails(property, String(operator), String(value), wanted))
  );
}
