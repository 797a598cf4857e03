import { type OperationId, operationOf } from "../../fabric/catalogue.ts";
import { PAGING } from "../../fabric/generated/paging.ts";
import type { Schema } from "../../fabric/schema-types.ts";
import { requestSchemasOf } from "../../fabric/schemas.ts";
import { resourceOfParameter } from "../../query/references.ts";
import { Verbatim } from "../../query/result.ts";
import { RESOURCES } from "../../resources/index.ts";
import { didYouMean } from "../../util/did-you-mean.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { NOTES, summaryOf, wordsOfId } from "./notes.ts";
import { fieldOf, filterFactsOf, shapeOf } from "./shapes.ts";

const LONGEST_SHAPE = 3000;
const SAMPLE_CODES: Record<string, string> = { metroCode: "DC", metro: "DC", deviceType: "<device type code>" };

const spaced = (words: string[] | undefined) => (words?.length ? new Verbatim(words.join(" ")) : undefined);

/** A call that is valid once each `<placeholder>` is filled in. */
export function exampleOf(operation: OperationId): JsonRecord {
  const path = Object.entries(operationOf(operation).parameters ?? {}).map(([name, rule]) => {
    if (typeof rule !== "string") return [name, rule[0]];
    const what = wordsOfId(name).replace(/ ?(uu)?id$/, "");
    const orName = resourceOfParameter(RESOURCES, operation, name) ? " or name" : "";
    return [name, SAMPLE_CODES[name] ?? `<${what} uuid${orName}>`.replace("< ", "<")];
  });
  return { operation, arguments: { ...Object.fromEntries(path), ...NOTES[operation]?.example } };
}

export function describeRead(operation: OperationId): JsonRecord {
  const { query, returns } = requestSchemasOf(operation);
  const path = Object.entries(operationOf(operation).parameters ?? {}).map(([name, rule]) => {
    const id = resourceOfParameter(RESOURCES, operation, name) ? "uuid or name" : "uuid";
    return [`${name}*`, typeof rule !== "string" ? rule.join("|") : rule === "id" ? id : rule];
  });
  const others = Object.entries(query?.properties ?? {}).map(([name, schema]) => [
    query?.required?.includes(name) ? `${name}*` : name,
    shapeOf(schema, 0),
  ]);
  const facts = filterFactsOf(operation);
  const joins = facts?.joins.includes("or") ? "; an entry can be {or: […]}" : "";
  return {
    tool: "fabric_read",
    operation,
    summary: summaryOf(operation),
    tip: NOTES[operation]?.tip,
    arguments: {
      ...Object.fromEntries([...path, ...others]),
      ...(PAGING[operation] && { offset: "integer", limit: "integer" }),
    },
    body: facts && {
      filter: `{and: [{property, operator, values: [text]}]}${joins}. A time can be "24h" or "7d" (ago)`,
      properties: spaced(facts.properties),
      operators: facts.operators.join(", ") || undefined,
      sort: facts.sortable && (facts.sortsOnOne ? "{property, direction}" : "[{property, direction}]"),
      sort_properties: spaced(facts.sortable),
    },
    returns: spaced(returns?.filter((name) => name !== "href")),
    example: exampleOf(operation),
  };
}

/** The body of a write, or one field of it by its dotted path, as deep as there is room for. */
export function describeWrite(operation: OperationId, path: string[]): JsonRecord {
  let schema: Schema = requestSchemasOf(operation).body ?? { properties: {} };
  for (const step of path) {
    const found = fieldOf(schema, step);
    if (found.length === 0) {
      const hint = didYouMean(step, shapeOf(schema, 1).match(/\w+(?=\*?:)/g) ?? []);
      throw new Failure("not_found", `The body of ${operation} has no ${quoted(step)} there.${hint}`, {
        next: `Describe ${operation} alone to see its fields.`,
      });
    }
    schema = { anyOf: found };
  }
  const shape = [4, 3, 2].map((depth) => shapeOf(schema, depth)).find((text) => text.length <= LONGEST_SHAPE);
  const isProbe = operationOf(operation).kind === "probe";
  return {
    operation,
    note: `fabric_read cannot run this. ${isProbe ? "The probe toolset does." : 'A change is proposed by its change type: describe "changes".'}`,
    [["body", ...path].join(".")]: new Verbatim(shape ?? shapeOf(schema, 1)),
    legend: `* is required. For a part shown as {…}, describe its path, as in ${operation}.field.`,
  };
}
