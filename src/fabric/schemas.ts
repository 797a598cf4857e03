import type { OperationId } from "./catalogue.ts";
import { REQUESTS, SCHEMAS } from "./generated/schemas.ts";
import type { RequestSchemas, Schema } from "./schema-types.ts";

export const requestSchemasOf = (operation: OperationId): RequestSchemas => REQUESTS[operation];

export function dereferenced(schema: Schema): Schema {
  return schema.ref === undefined ? schema : dereferenced(SCHEMAS[schema.ref] ?? {});
}

/** The shapes that a value may take: one, unless the schema offers a choice. */
export function choicesOf(schema: Schema): Schema[] {
  const plain = dereferenced(schema);
  return plain.anyOf ? plain.anyOf.flatMap(choicesOf) : [plain];
}
