import { contentSchema, type DocumentedOperation, resolved } from "../../scripts/catalogue/documents.ts";

const nameOf = (node: any): string | undefined => node?.$ref?.split("/").at(-1);

/** A schema and all that it is made of, the subtypes that a discriminator leads to included. */
function partsOf(document: any, node: any, seen = new Set<unknown>()): any[] {
  const schema: any = resolved(document, node);
  if (!node || seen.has(schema)) return [];
  seen.add(schema);
  const subtypes = Object.values(schema.discriminator?.mapping ?? {}).map(($ref) => ({ $ref }));
  const parts = [...(schema.allOf ?? []), ...(schema.anyOf ?? []), ...subtypes];
  return [schema, ...parts.flatMap((part) => partsOf(document, part, seen))];
}

function* straysIn(document: any, nodes: any[], value: any, outer: string): Generator<string> {
  const parts = nodes.flatMap((node) => partsOf(document, node));
  const kind = Array.isArray(value) ? "array" : typeof value;
  const types = parts.flatMap(({ type }) => type ?? []).map((type) => (type === "integer" ? "number" : type));
  const saysNothing = ({ type = "object", properties, allOf, anyOf }: any) =>
    type === "object" && !properties && !allOf && !anyOf;
  if (value === null || (parts.length > 0 && parts.every(saysNothing) && !parts.some(({ items }) => items))) return;

  if (parts.length === 0 || (types.length > 0 && !types.includes(kind))) yield `${outer}: ${kind}`;
  // Network Edge declares one page as a list of pages.
  if (kind === "object" && parts[0]?.items) return yield* straysIn(document, [parts[0].items], value, outer);
  const place = nodes.map(nameOf).find(Boolean) ?? outer;
  const below = (step: (part: any) => unknown) => parts.map(step).filter(Boolean);
  if (kind === "array") {
    const items = below((part) => part.items);
    // A bare list in place of `{data}` still holds the same rows.
    const rows = items.length ? items : below((part) => part.properties?.data?.items);
    for (const item of value) yield* straysIn(document, rows, item, `${place}[]`);
  } else if (kind === "object") {
    for (const [name, field] of Object.entries(value)) {
      // Which spelling a resource uses is checked, and then the fields are those of the other.
      const declared = below((part) => part.properties?.[name]);
      const respelt = name === "changelog" && !declared.length ? below((part) => part.properties?.changeLog) : [];
      if (respelt.length) yield `${place}.${name}: object`;
      yield* straysIn(document, [...declared, ...respelt], field, `${place}.${name}`);
    }
  } else if (
    parts.length > 0 &&
    parts.every((part) => part.anyOf || part.allOf || part.enum?.includes(value) === false)
  ) {
    yield `${place} = ${value}`;
  }
}

/**
 * Each field, type and enum value of a reply that its schema lacks, named after the nearest schema so that one seen in
 * any example is recognised in every other operation.
 */
export function straysOf({ id, document, definition }: DocumentedOperation, status: number, body: unknown): string[] {
  const response = (definition.responses as any)[status];
  if (!response) return [`${id} answers ${status}`];
  const schema = contentSchema(document, response);
  return schema ? [...straysIn(document, [schema], body, id)] : [];
}
