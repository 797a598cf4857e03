import { type Schema as JsonSchema, validate } from "@cfworker/json-schema";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { type Path, pathText } from "../util/paths.ts";
import type { Call } from "./catalogue.ts";
import type { Schema } from "./schema-types.ts";
import { choicesOf, requestSchemasOf } from "./schemas.ts";

interface Problem {
  text: string;
  /** How strongly it suggests that the value was not meant for this schema at all. */
  weight: number;
}

const MOST_CHOICES_LISTED = 15;
const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

const typeName = (type: string) => TYPE_NAMES[type] ?? type;

function mustBeOneOf(choices: string[], value: unknown): string {
  const listed = choices.length > MOST_CHOICES_LISTED ? "the values that fabric_describe lists" : choices.join(", ");
  return `must be one of ${listed}.${typeof value === "string" ? didYouMean(value, choices) : ""}`;
}

// The library's own messages repeat values, which can be secrets.
const MESSAGES: Record<string, (schema: Schema, value: unknown) => string> = {
  type: ({ type = [] }) => `must be ${[type].flat().map(typeName).join(" or ")}`,
  enum: (schema, value) => mustBeOneOf((schema.enum ?? []).map(String), value),
  format: () => "must be a time such as 2026-03-01T09:00:00Z",
  pattern: ({ pattern = "" }) =>
    pattern.length > 80 ? "is not in the form that Fabric takes" : `must match ${pattern}`,
  minimum: ({ minimum }) => `must be at least ${minimum}`,
  maximum: ({ maximum }) => `must be at most ${maximum}`,
  minLength: ({ minLength }) => `must have at least ${minLength} characters`,
  maxLength: ({ maxLength }) => `must have at most ${maxLength} characters`,
  minItems: ({ minItems }) => `must have at least ${minItems} entries`,
  maxItems: ({ maxItems }) => `must have at most ${maxItems} entries`,
};

function fieldProblems({ properties, required = [] }: Schema, value: JsonRecord, path: Path): Problem[] {
  if (!properties) return [];
  const missing = required.filter((name) => value[name] === undefined);
  return [
    ...missing.map((name) => ({ text: `${pathText([...path, name])}: required`, weight: 1 })),
    ...Object.entries(value).flatMap(([name, child]) => {
      if (child === undefined) return [];
      const schema = Object.hasOwn(properties, name) ? properties[name] : undefined;
      if (schema) return problemsAt(schema, child, [...path, name]);
      const text = `${quoted(name)} is unknown in ${pathText(path)}.${didYouMean(name, Object.keys(properties))}`;
      return [{ text, weight: 1000 / path.length }];
    }),
  ];
}

function problemsAs(schema: Schema, value: unknown, path: Path): Problem[] {
  const { properties: _, required: __, items, ...own } = schema;
  const [error] = validate(value, own as JsonSchema, "7", {}).errors;
  const isKind = error?.keyword === "type" || (error?.keyword === "enum" && path.at(-1) === "type");
  const weight = isKind ? 2000 / path.length : 1;
  const problems = error ? [{ text: `${pathText(path)}: ${MESSAGES[error.keyword]?.(schema, value)}`, weight }] : [];
  if (error?.keyword === "type") return problems;
  if (isRecord(value)) return [...problems, ...fieldProblems(schema, value, path)];
  if (!Array.isArray(value) || !items) return problems;
  return [...problems, ...value.flatMap((item, index) => problemsAt(items, item ?? null, [...path, index]))];
}

/** Where a schema offers a choice, the problems are those with the shape that was most likely meant. */
function problemsAt(schema: Schema, value: unknown, path: Path): Problem[] {
  const weightOf = (problems: Problem[]) => problems.reduce((sum, { weight }) => sum + weight, 0);
  return choicesOf(schema)
    .map((choice) => problemsAs(choice, value, path))
    .reduce((best, other) => (weightOf(other) < weightOf(best) ? other : best));
}

export function problemsWith({ operation, query = {}, body }: Call): string[] {
  const schemas = requestSchemasOf(operation);
  const problems = problemsAt(schemas.query ?? { properties: {} }, query, ["query"]).map(({ text }) => text);
  if (!schemas.body) return body === undefined ? problems : [...problems, `${operation} takes no body.`];
  if (body === undefined) return [...problems, "body: required"];
  return [...problems, ...problemsAt(schemas.body, body, ["body"]).map(({ text }) => text)];
}
