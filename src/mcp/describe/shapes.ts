import type { OperationId } from "../../fabric/catalogue.ts";
import type { Schema } from "../../fabric/schema-types.ts";
import { choicesOf, requestSchemasOf } from "../../fabric/schemas.ts";
import { isSecretProperty } from "../../fabric/secrets.ts";

const MOST_CHOICES = 20;
const unique = <T>(items: T[]) => [...new Set(items)];

/** A schema on one line, in the manner of a TypeScript type. `*` marks what is required. */
export function shapeOf(schema: Schema, depth: number): string {
  const shapes = choicesOf(schema).map(({ enum: choices, items, properties, required = [], type, format }) => {
    if (choices) return choices.slice(0, MOST_CHOICES).join("|") + (choices.length > MOST_CHOICES ? "|…" : "");
    if (items) return `[${shapeOf(items, depth)}]`;
    if (!properties) return format ? "time" : [type ?? "any"].flat().join("|");
    if (depth === 0) return "{…}";
    const fields = Object.entries(properties).map(
      ([name, child]) => `${name}${required.includes(name) ? "*" : ""}: ${shapeOf(child, depth - 1)}`,
    );
    return `{${fields.join(", ")}}`;
  });
  return unique(shapes).join(" | ");
}

/** The schema of one field of an object, or of a list's objects, wherever the choices declare it. */
export function fieldOf(schema: Schema | undefined, name: string): Schema[] {
  return choicesOf(schema ?? {}).flatMap(({ items, properties = {} }) =>
    items ? fieldOf(items, name) : Object.hasOwn(properties, name) ? (properties[name] ?? []) : [],
  );
}

function valuesOf(schemas: Schema[], field: string): string[] {
  const choices = schemas.flatMap((schema) => fieldOf(schema, field)).flatMap(choicesOf);
  const values = choices.flatMap((choice) => (choice.enum ?? choice.known ?? []).map(String));
  return unique(values).filter((value) => !isSecretProperty(value));
}

export function filterFactsOf(operation: OperationId) {
  const { body } = requestSchemasOf(operation);
  const levels = [fieldOf(body, "filter")];
  if (levels[0]?.length === 0) return undefined;
  const inside = (schemas: Schema[], join: string) => schemas.flatMap((schema) => fieldOf(schema, join));
  for (let depth = 0; depth < 2; depth++)
    levels.push(["and", "or"].flatMap((join) => inside(levels.at(-1) ?? [], join)));
  const expressions = levels.flat();
  const sort = fieldOf(body, "sort");
  return {
    /** Empty where the documents name none. */
    properties: valuesOf(expressions, "property"),
    operators: valuesOf(expressions, "operator"),
    joins: ["and", "or"].filter((join) => inside(expressions, join).length > 0),
    sortable: sort.length ? valuesOf(sort, "property") : undefined,
    /** It takes one sort key, and not a list of them. */
    sortsOnOne: !sort.flatMap(choicesOf).some(({ items }) => items),
  };
}
