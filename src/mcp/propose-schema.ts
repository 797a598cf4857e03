import type { Recipe } from "../broker/recipes/recipe.ts";
import { CHANGE_TYPES } from "../resources/change-types.ts";
import { at, type JsonRecord, listAt, textAt } from "../util/json.ts";
import { publishedSchema } from "../util/published-schema.ts";

const MUTATE_TYPES = CHANGE_TYPES.filter((type) => type.inMutate);
const ONE_ENDPOINT = "Exactly one *_uuid.";
const NOTES: Record<string, string> = {
  a_side: `${ONE_ENDPOINT} A tagged port needs link_protocol.`,
  z_side: `${ONE_ENDPOINT} A service profile needs metro_code.`,
  access_point: ONE_ENDPOINT,
  extra: "More of Fabric's body.",
  redundancy: "A SECONDARY names its primary_uuid.",
};
// A provider and a network are only ever the Z side, so their settings are published once.
const Z_SIDE_ONLY = ["authentication_key", "seller_region", "peering_type", "profile_type", "role"];

/** Some fields are optional to the schema only because a rare order can do without them. */
export const isRequired = (schema: JsonRecord, field: string) =>
  listAt(schema, "required").includes(field) ||
  textAt(schema, "properties", field, "description")?.startsWith("Required");

/** A spec's fields in one line, with a star after those that are required. */
export function usageOf({ name, spec }: Pick<Recipe, "name" | "spec">): string {
  const schema = publishedSchema(spec);
  const fields = Object.keys(at(schema, "properties") ?? {}).map((field) =>
    isRequired(schema, field) ? `${field}*` : field,
  );
  return `${name}: ${fields.join(" ")}.`;
}

/** Hosts drop a tool whose schema is a union and strip one over 5,000 bytes, so the three specs share one object. */
function mergedSpecs(open: boolean, recipes: Recipe[]): JsonRecord {
  const schemas = MUTATE_TYPES.map((type) => ({ name: type.name, schema: publishedSchema(type.spec) }));
  const properties: Record<string, JsonRecord> = {};
  for (const { schema } of schemas) {
    for (const [name, field] of Object.entries(at(schema, "properties") as Record<string, JsonRecord>)) {
      const words = [...listAt(properties[name], "enum"), ...listAt(field, "enum")];
      properties[name] = { ...field, enum: words.length ? [...new Set(words)] : undefined, description: NOTES[name] };
    }
  }
  for (const name of Z_SIDE_ONLY) delete (at(properties.a_side, "properties") as JsonRecord)[name];
  // Other change types have a `type` of their own.
  if (open)
    properties.type = { type: "string", description: `For these three: ${listAt(properties.type, "enum").join(" ")}` };
  const usage = MUTATE_TYPES.map(usageOf);
  const spec = {
    type: "object",
    description: `${usage.join(" ")} * = required.`,
    properties,
    additionalProperties: open || recipes.length > 0,
  };
  // Bounds and required fields are enforced and named in errors. Leaving them out here makes room for both sides in full.
  const unpublished = ["minimum", "maximum", "minItems", "maxItems", "required"];
  return JSON.parse(
    JSON.stringify(spec, (key, value) => {
      if (unpublished.includes(key) || (key === "additionalProperties" && !value)) return undefined;
      // Some hosts take no list of types, and the first is the usual one.
      return key === "type" && Array.isArray(value) ? value[0] : value;
    }),
  );
}

export interface Offer {
  /** Describes the three common specs. */
  creates: boolean;
  /** Leaves room for the types that fabric_describe documents. */
  others: boolean;
  recipes: Recipe[];
}

export function proposeSchema({ creates, others, recipes }: Offer): JsonRecord {
  const listed = others ? [] : recipes;
  const names = [...MUTATE_TYPES, ...listed].map(({ name }) => name);
  const change_type = others
    ? { type: "string", description: 'fabric_describe "changes" lists them all.' }
    : { type: "string", enum: names };
  const spec = creates ? mergedSpecs(others, listed) : { type: "object", additionalProperties: true };
  return {
    type: "object",
    properties: { change_type, spec },
    required: ["change_type", "spec"],
    additionalProperties: false,
  };
}
