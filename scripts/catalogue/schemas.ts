import type { RequestSchemas } from "../../src/fabric/schema-types.ts";
import { at, type JsonRecord, listAt } from "../../src/util/json.ts";
import { contentSchema, type DocumentedOperation, querySchema, resolved } from "./documents.ts";
import { Flattener } from "./flattener.ts";
import { kindOf } from "./operations.ts";

function fieldNames(document: JsonRecord, node: unknown): string[] {
  const schema = resolved(document, node);
  const rows = schema.items ?? (at(schema, "properties", "data", "items") as unknown);
  if (rows) return fieldNames(document, rows);
  const parts = [...listAt(schema, "allOf"), ...listAt(schema, "anyOf")];
  return [
    ...new Set([...Object.keys(schema.properties ?? {}), ...parts.flatMap((part) => fieldNames(document, part))]),
  ];
}

export function schemasSource(operations: DocumentedOperation[]): string {
  const flatteners = new Map(operations.map(({ document }) => [document, new Flattener(document)]));
  const requests = operations.flatMap((operation) => {
    const { id, definition, document } = operation;
    const flattener = flatteners.get(document);
    if (!kindOf(operation) || !flattener) return [];
    const query = flattener.flat(querySchema(operation));
    const body = contentSchema(document, definition.requestBody);
    const reply = contentSchema(document, at(definition, "responses", "200") ?? at(definition, "responses", "202"));
    const entry: RequestSchemas = {
      query: Object.keys(query.properties ?? {}).length ? query : undefined,
      body: body ? flattener.referring(body) : undefined,
      returns: kindOf(operation) === "read" ? fieldNames(document, reply) : undefined,
    };
    return [[id, entry] as const];
  });
  const named = [...flatteners.values()].flatMap((flattener) => Object.entries(flattener.named));
  const lines = (entries: (readonly [string, unknown])[]) =>
    entries.map(([name, value]) => `  ${JSON.stringify(name)}: ${JSON.stringify(value)},`).join("\n");
  return `// Written by \`npm run catalogue\`. Do not edit.
import type { OperationId } from "../catalogue.ts";
import type { RequestSchemas, Schema } from "../schema-types.ts";

export const REQUESTS: Record<OperationId, RequestSchemas> = {
${lines(requests)}
};

export const SCHEMAS: Record<string, Schema> = {
${lines(named)}
};
`;
}
