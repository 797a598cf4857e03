import type { Schema } from "../../src/fabric/schema-types.ts";
import { at, type JsonRecord } from "../../src/util/json.ts";
import { contentSchema, type DocumentedOperation, querySchema } from "./documents.ts";
import { Flattener } from "./flattener.ts";
import { kindOf, pathParametersOf } from "./operations.ts";

const HEADER = "// Written by `npm run catalogue`. Do not edit.";
const SCALARS: Record<string, string> = { string: "string", integer: "number", number: "number", boolean: "boolean" };

/** Turns the name of a schema into the name of its type. */
type Naming = (schemaName: string) => string;
type Render = (schema: Schema, nameOf: Naming) => string;

const key = (name: string) => (/^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name));
const joined = (types: string[], operator: "|" | "&") => [...new Set(types)].join(` ${operator} `);
const listOf = (entry: string) => (/^\w+$/.test(entry) ? `readonly ${entry}[]` : `readonly (${entry})[]`);
const objectOf = (fields: string[]) => `{ ${fields.join("; ")} }`;

/** Exactly what the document allows. */
const requestType: Render = (schema, nameOf) => {
  const { ref, anyOf, properties, required = [], items, type = [] } = schema;
  if (ref) return nameOf(ref);
  if (anyOf)
    return joined(
      anyOf.map((choice) => requestType(choice, nameOf)),
      "|",
    );
  if (schema.enum)
    return joined(
      schema.enum.map((value) => JSON.stringify(value)),
      "|",
    );
  if (items) return listOf(requestType(items, nameOf));
  if (!properties)
    return (
      joined(
        [type].flat().map((name) => SCALARS[name] ?? "unknown"),
        "|",
      ) || "unknown"
    );
  return objectOf(
    Object.entries(properties).map(
      ([name, field]) => `${key(name)}${required.includes(name) ? "" : "?"}: ${requestType(field, nameOf)}`,
    ),
  );
};

/** Only the names of the fields can be relied on: any of them can be missing, or a scalar of another type. */
const replyType: Render = (schema, nameOf) => {
  const { ref, anyOf, properties, items, type = [] } = schema;
  if (ref) return nameOf(ref);
  if (anyOf)
    return joined(
      anyOf.map((choice) => replyType(choice, nameOf)),
      "&",
    );
  if (items) return listOf(replyType(items, nameOf));
  if (!properties) return schema.enum || [type].flat().some((name) => name in SCALARS) ? "Scalar" : "unknown";
  return objectOf(Object.entries(properties).map(([name, field]) => `${key(name)}?: ${replyType(field, nameOf)}`));
};

/** The types of one file. The three documents reuse names, so those of Network Edge and projects get a prefix. */
class TypeWriter {
  readonly #render: Render;
  readonly #sources = new Map<JsonRecord, { flattener: Flattener; nameOf: Naming }>();

  constructor(render: Render) {
    this.#render = render;
  }

  typeOf({ document, path }: DocumentedOperation, node: unknown): string {
    const prefix = path.startsWith("/ne/") ? "Edge" : path.startsWith("/resourceManager/") ? "Projects" : "";
    const nameOf: Naming = (name) => prefix + name.replace(/\W/g, "_");
    const source = this.#sources.get(document) ?? { flattener: new Flattener(document), nameOf };
    this.#sources.set(document, source);
    return this.#render(source.flattener.referring(node), nameOf);
  }

  /** Every named type that `typeOf` has come across. */
  declarations(): string {
    return [...this.#sources.values()]
      .flatMap(({ flattener, nameOf }) =>
        Object.entries(flattener.named).map(
          ([name, schema]) => `export type ${nameOf(name)} = ${this.#render(schema, nameOf)};`,
        ),
      )
      .join("\n");
  }
}

export function requestTypesSource(operations: DocumentedOperation[]): string {
  const writer = new TypeWriter(requestType);
  const lines = operations.filter(kindOf).map((operation) => {
    const path = pathParametersOf(operation).map(
      ([name, rule]) =>
        `${name}: ${requestType(typeof rule === "string" ? { type: "string" } : { enum: rule }, String)}`,
    );
    const query = querySchema(operation);
    const body = contentSchema(operation.document, operation.definition.requestBody);
    const parts = [
      path.length > 0 && `path: ${objectOf(path)}`,
      Object.keys(query.properties).length > 0 &&
        `query${query.required.length ? "" : "?"}: ${writer.typeOf(operation, query)}`,
      body !== undefined && `body: ${writer.typeOf(operation, body)}`,
    ].filter((part) => part !== false);
    return `  ${operation.id}: ${objectOf([...parts, "ifMatch?: string"])};`;
  });
  return `${HEADER}\nexport interface Requests {\n${lines.join("\n")}\n}\n\n${writer.declarations()}\n`;
}

export function replyTypesSource(operations: DocumentedOperation[]): string {
  const writer = new TypeWriter(replyType);
  const lines = operations.filter(kindOf).map((operation) => {
    const schemas = ["200", "201", "202"].flatMap(
      (status) => contentSchema(operation.document, at(operation.definition, "responses", status)) ?? [],
    );
    return `  ${operation.id}: ${
      joined(
        schemas.map((schema) => writer.typeOf(operation, schema)),
        "&",
      ) || "unknown"
    };`;
  });
  const scalar = "export type Scalar = string | number | boolean | null;";
  return `${HEADER}\n${scalar}\n\nexport interface Replies {\n${lines.join("\n")}\n}\n\n${writer.declarations()}\n`;
}
