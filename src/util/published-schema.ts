import * as z from "zod";
import type { JsonRecord } from "./json.ts";

// Left out of what we publish: they cost tokens on every turn, and the server enforces them anyway.
const UNPUBLISHED = ["pattern", "format", "propertyNames", "minLength", "maxLength"];

/** A zod schema as the small, portable JSON Schema that hosts are shown. */
export function publishedSchema(schema: z.ZodType): JsonRecord {
  const { $schema: _, ...published } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      for (const keyword of UNPUBLISHED) delete jsonSchema[keyword];
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.additionalProperties && Object.keys(jsonSchema.additionalProperties).length === 0) {
        jsonSchema.additionalProperties = true;
      }
    },
  });
  return published;
}
