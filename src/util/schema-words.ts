// A tool's published schema in words, for its help and its reference page.
import { at, listAt, textAt } from "./json.ts";

/** `literal` marks up a value. */
export function typeOf(schema: unknown, literal: (value: string) => string): string {
  const choices = listAt(schema, "enum");
  if (choices.length) return choices.map((choice) => literal(String(choice))).join(", ");
  if (at(schema, "items")) return `list of ${typeOf(at(schema, "items"), literal)}`;
  const forms = listAt(schema, "anyOf").map((form) => typeOf(form, literal));
  return textAt(schema, "type") ?? (forms.join(" or ") || "any");
}

export function meaningOf(schema: unknown, literal: (value: string) => string): string {
  const fallback = at(schema, "default");
  const parts = [textAt(schema, "description"), fallback !== undefined && `Default: ${literal(String(fallback))}`];
  return parts.filter(Boolean).join(". ");
}
