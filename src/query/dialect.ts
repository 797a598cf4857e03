import { COMPARISONS_BY_SIGN, type Condition } from "./evaluate.ts";
import type { Clause, Dialect, Leaf } from "./resource.ts";

// Fabric takes 8 expressions of 8 values. Two expressions are kept for counting dead rows.
const MOST_EXPRESSIONS = 6;
export const MOST_VALUES = 8;
// Text in which LIKE gives no character a meaning that could lose a row, and whose case folds alike everywhere.
const PLAIN_TEXT = /^[\x20-\x5b\x5d-\x7e]+$/;

export interface Pushdown {
  clauses: Clause[];
  /** The columns that Fabric is asked to filter on. */
  sent: Set<string>;
  /** Whether the clauses say all that the conditions say, so that Fabric's total can be the answer. */
  exact: boolean;
}

type FabricTest = Omit<Leaf, "property"> & { exact: boolean };

/** A condition in Fabric's words, if it can be said so that no matching row is lost. */
function testFor({ column: { kind }, operator, values }: Condition, { equalsOnly }: Dialect): FabricTest | undefined {
  if (values.includes(null) || values.length > (equalsOnly ? 1 : MOST_VALUES)) return undefined;
  const sign = Object.keys(COMPARISONS_BY_SIGN).find((candidate) => COMPARISONS_BY_SIGN[candidate] === operator);
  if (kind === "time" && !sign) return undefined;
  const texts = values.map((value) => (kind === "time" ? new Date(Number(value)).toISOString() : String(value)));
  if (operator === "eq" && (kind === "code" || kind === "id" || kind === "number")) {
    return { operator: "=", values: kind === "code" ? texts.map((text) => text.toUpperCase()) : texts, exact: true };
  }
  const [text] = texts;
  if (equalsOnly || text === undefined || texts.length > 1) return undefined;
  if (sign && (kind === "number" || kind === "time")) return { operator: sign, values: texts, exact: true };
  if (kind || !(operator === "contains" || operator === "eq") || !PLAIN_TEXT.test(text)) return undefined;
  // A typed space also stands for a hyphen and the like.
  const pattern = `%${text.replaceAll(" ", "%")}%`;
  return { operator: "ILIKE", values: [pattern], exact: operator === "contains" && !/[%_ ]/.test(text) };
}

/** As much of the conditions as one endpoint's filter can carry. */
export function pushdown(conditions: Condition[], dialect: Dialect = { properties: {} }): Pushdown {
  const result: Pushdown = { clauses: [], sent: new Set(), exact: true };
  let room = MOST_EXPRESSIONS;
  for (const condition of conditions) {
    const properties = [dialect.properties[condition.name] ?? []].flat();
    const rest = [dialect.alsoFound?.[condition.name] ?? []].flat();
    const fits = properties.length > 0 && properties.length + rest.length <= room;
    const test = fits ? testFor(condition, dialect) : undefined;
    result.exact &&= test?.exact === true && rest.length === 0;
    if (!test) continue;
    const leaves = [
      ...properties.map((property) => ({ property, operator: test.operator, values: test.values })),
      ...rest,
    ];
    result.clauses.push(...(leaves.length > 1 ? [{ or: leaves }] : leaves));
    result.sent.add(condition.name);
    room -= leaves.length;
  }
  return result;
}
