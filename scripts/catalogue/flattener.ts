import type { Schema } from "../../src/fabric/schema-types.ts";
import { at, isRecord, type JsonRecord, listAt, textAt } from "../../src/util/json.ts";
import { resolved } from "./documents.ts";

// Interface facts only. Descriptions, titles and examples are Equinix's words and stay behind.
const KEPT = ["type", "enum", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

/** Many filters name their properties and operators only as a list in a description. */
function listedIn(description: string | undefined): string[] | undefined {
  const words = [...(description ?? "").matchAll(/^\s*[*-] `([^`]+)`/gm)].flatMap(([, word = ""]) =>
    word.startsWith("[NOT] ") ? [word.slice(6), `NOT ${word.slice(6)}`] : [word],
  );
  return words.length ? words : undefined;
}

function merged(a: Schema, b: Schema): Schema {
  if (a.anyOf || b.anyOf) return { anyOf: (a.anyOf ?? [a]).flatMap((x) => (b.anyOf ?? [b]).map((y) => merged(x, y))) };
  const required = [...new Set([...(a.required ?? []), ...(b.required ?? [])])];
  return {
    ...a,
    ...b,
    properties: (a.properties ?? b.properties) && { ...a.properties, ...b.properties },
    required: required.length ? required : undefined,
  };
}

/** Rewrites a document's schemas with no `allOf`, so that each object lists all of its fields in one place. */
export class Flattener {
  readonly named: Record<string, Schema> = {};
  readonly #document: JsonRecord;

  constructor(document: JsonRecord) {
    this.#document = document;
  }

  /** A reference where the document has one, so that shared and recursive schemas are written once. */
  referring(node: unknown): Schema {
    const name = textAt(node, "$ref")?.split("/").at(-1);
    if (!name) return this.flat(node);
    if (!this.named[name]) {
      this.named[name] = {};
      this.named[name] = this.flat(node);
    }
    return { ref: name };
  }

  flat(node: unknown): Schema {
    const schema = resolved(this.#document, node);
    const own: Schema = Object.fromEntries(
      KEPT.flatMap((word) => (schema[word] === undefined ? [] : [[word, schema[word]]])),
    );
    if (schema.format === "date-time") own.format = "date-time";
    if (schema.items) own.items = this.referring(schema.items);
    if (listAt(schema, "required").length) own.required = listAt(schema, "required").map(String);
    if (isRecord(schema.properties) && !schema.additionalProperties) {
      const fields = Object.entries(schema.properties).map(([name, child]) => {
        const known = /^(property|operator)$/.test(name) ? listedIn(textAt(child, "description")) : undefined;
        return [name, known && at(child, "type") ? { ...this.flat(child), known } : this.referring(child)];
      });
      own.properties = Object.fromEntries(fields);
    }
    const choices = listAt(schema, "anyOf");
    const whole = listAt(schema, "allOf").reduce((sum: Schema, part) => merged(this.flat(part), sum), own);
    if (choices.length === 0) return whole;
    return whole.properties
      ? merged(whole, { anyOf: choices.map((choice) => this.flat(choice)) })
      : { anyOf: choices.map((choice) => this.referring(choice)) };
  }
}
