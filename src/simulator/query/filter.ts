import { demand } from "../errors.ts";
import { isRow, listAt, type Row, textAt } from "../json.ts";

/** What one search endpoint accepts. Whatever is left out is not restricted. */
export interface Dialect {
  /** `flat`: one `and` of leaves. `and-or`: also `or` groups inside it. `or-and`: `and` groups inside one `or`. */
  shape?: "flat" | "and-or" | "or-and" | "group";
  operators?: string[];
  properties?: string[];
  /** Properties that are accepted, and then select some of the rows that do not match and none that do. */
  mistaken?: string[];
  /** Properties that are not fields of the row. */
  derived?: Record<string, (row: Row) => unknown>;
  /** At least one of these must be filtered on. */
  needsOneOf?: string[];
  /** Deleted rows are left out unless the filter names their state. */
  hidesDeleted?: boolean;
  /** `*` is a wildcard in any value. */
  star?: boolean;
  maxExpressions?: number;
  /** The order when a search asks for none. */
  sort?: Row[];
  code?: string;
}

export interface Leaf {
  property: string;
  operator: string;
  values: string[];
}

type Test = (value: string) => boolean;
type Predicate = (row: Row) => boolean;

const MAX_EXPRESSIONS = 8;
const MAX_VALUES = 10;
const MAX_ALTERNATIVES = 3;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT/;

/** Numbers and timestamps compare by value, whatever their spelling. */
export function comparable(value: string): string | number {
  if (TIMESTAMP.test(value)) return Date.parse(value);
  return /^-?\d{1,15}(\.\d+)?$/.test(value) ? Number(value) : value;
}

export function wildcard(pattern: string, anything: string): Test {
  const [first = "", ...rest] = pattern.split(anything);
  const last = rest.pop();
  if (last === undefined) return (value) => value === first;
  return (value) => {
    let position = first.length;
    for (const part of rest) {
      const found = value.indexOf(part, position);
      if (found < 0) return false;
      position = found + part.length;
    }
    return value.startsWith(first) && value.endsWith(last) && value.length - last.length >= position;
  };
}

const anyOf =
  (build: (wanted: string) => Test) =>
  (values: string[]): Test => {
    const tests = values.map(build);
    return (value) => tests.some((test) => test(value));
  };
const equal = anyOf((wanted) => (value) => value === wanted);
const ordered = (holds: (value: string | number, bound: string | number) => boolean) =>
  anyOf((wanted) => {
    const bound = comparable(wanted);
    return (value) => holds(comparable(value), bound);
  });
const likeIgnoringCase = anyOf((pattern) => {
  const test = wildcard(pattern.toLowerCase(), "%");
  return (value) => test(value.toLowerCase());
});

const TESTS: Record<string, (values: string[]) => Test> = {
  "=": equal,
  IN: equal,
  ">": ordered((value, bound) => value > bound),
  ">=": ordered((value, bound) => value >= bound),
  "<": ordered((value, bound) => value < bound),
  "<=": ordered((value, bound) => value <= bound),
  BETWEEN: (values) => {
    const [low = "", high = ""] = values.map(comparable);
    return (value) => comparable(value) >= low && comparable(value) <= high;
  },
  LIKE: anyOf((pattern) => wildcard(pattern, "%")),
  ILIKE: likeIgnoringCase,
  ILKE: likeIgnoringCase,
  "~*": (values) => likeIgnoringCase(values.map((value) => `%${value}%`)),
  "IS NOT NULL": () => () => true,
};
const OPPOSITES: Record<string, string> = {
  "!=": "=",
  "NOT IN": "IN",
  "NOT BETWEEN": "BETWEEN",
  "NOT LIKE": "LIKE",
  "NOT ILIKE": "ILIKE",
  "IS NULL": "IS NOT NULL",
};
const OPERATORS = [...Object.keys(TESTS), ...Object.keys(OPPOSITES)];

/** Whether any value at the end of `fields` passes. Lists are searched through, and `*` is every field. */
export function someValue(value: unknown, fields: string[], test: Test, depth = 0): boolean {
  if (value === undefined || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => someValue(item, fields, test, depth));
  const field = fields[depth];
  if (!isRow(value)) return (field === undefined || field === "*") && test(String(value));
  if (field === "*") return someValue(Object.values(value), fields, test, depth);
  if (field === undefined) return false;
  return someValue(
    field === "changeLog" ? (value.changeLog ?? value.changelog) : value[field],
    fields,
    test,
    depth + 1,
  );
}

function groupOf(node: unknown): { join: "and" | "or"; items: unknown[] } | undefined {
  const join = (["and", "or"] as const).find((key) => isRow(node) && Array.isArray(node[key]));
  return join && { join, items: listAt(node, `/${join}`) };
}

const leafOf = (node: unknown): Leaf => ({
  property: textAt(node, "/property"),
  operator: textAt(node, "/operator"),
  values: listAt(node, "/values").map(String),
});

const isEmpty = (filter: unknown): boolean => !isRow(filter) || Object.keys(filter).length === 0;

function leavesOf(node: unknown): Leaf[] {
  return groupOf(node)?.items.flatMap(leavesOf) ?? [leafOf(node)];
}

function hasShape(filter: unknown, shape: Dialect["shape"]): boolean {
  const top = groupOf(filter);
  const inner = top?.items.flatMap((item) => groupOf(item) ?? []) ?? [];
  if (shape === "or-and") return top?.join === "or" && top.items.every((item) => groupOf(item)?.join === "and");
  if (!shape || isEmpty(filter)) return true;
  if (shape === "group") return top !== undefined;
  if (shape === "flat") return top?.join !== "or" && inner.length === 0;
  return (
    top?.join === "and" &&
    inner.every(({ join, items }) => join === "or" && items.length <= MAX_ALTERNATIVES && !items.some(groupOf))
  );
}

/** Refuses a filter that the endpoint would, and returns its leaves. */
export function checkFilter(filter: unknown, dialect: Dialect): Leaf[] {
  const {
    shape,
    operators = OPERATORS,
    properties,
    needsOneOf,
    maxExpressions = MAX_EXPRESSIONS,
    code = "EQ-3036013",
  } = dialect;
  const leaves = isEmpty(filter) ? [] : leavesOf(filter);
  demand(hasShape(filter, shape), "/filter", `This search takes a filter of the shape ${shape}`, code);
  demand(leaves.length <= maxExpressions, "/filter", `At most ${maxExpressions} expressions are allowed`, code);
  for (const { property, operator, values } of leaves) {
    demand(
      properties?.includes(property) ?? property.startsWith("/"),
      property,
      "Cannot filter on this property",
      code,
    );
    demand(operators.includes(operator), property, `The operator ${operator} is not supported`, code);
    demand(values.length <= MAX_VALUES, property, `At most ${MAX_VALUES} values are allowed`, code);
    const enough = operator.endsWith("BETWEEN") ? values.length === 2 : values.length > 0 || operator.endsWith("NULL");
    demand(enough, property, `Wrong number of values for ${operator}`, code);
  }
  const scoped = !needsOneOf || leaves.some(({ property }) => needsOneOf.includes(property));
  demand(scoped, "/filter", `Filter on one of ${needsOneOf?.join(", ")}`, code);
  return leaves;
}

/** The values that a flat filter gives for a property. */
export const valuesOf = (leaves: Leaf[], property: string): string[] =>
  leaves.find((leaf) => leaf.property === property)?.values ?? [];

function compileLeaf({ property, operator, values }: Leaf, dialect: Dialect): Predicate {
  const positive = OPPOSITES[operator] ?? operator;
  const starred = dialect.star && values.some((value) => value.includes("*"));
  const test = (starred ? anyOf((pattern) => wildcard(pattern, "*")) : (TESTS[positive] ?? equal))(values);
  const derive = dialect.derived?.[property];
  const fields = property.split("/").slice(1);
  const wanted = positive === operator;
  const matches: Predicate = (row) =>
    (derive ? someValue(derive(row), [], test) : someValue(row, fields, test)) === wanted;
  return dialect.mistaken?.includes(property) ? (row) => !matches(row) && textAt(row, "/uuid") < "8" : matches;
}

/** Compiles a filter that has passed `checkFilter`. */
export function compileFilter(filter: unknown, dialect: Dialect): Predicate {
  if (isEmpty(filter)) return () => true;
  const group = groupOf(filter);
  if (!group) return compileLeaf(leafOf(filter), dialect);
  const parts = group.items.map((item) => compileFilter(item, dialect));
  return group.join === "and" ? (row) => parts.every((part) => part(row)) : (row) => parts.some((part) => part(row));
}
