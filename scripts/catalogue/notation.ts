// Short ways to write the interface of operations that Equinix's documents lack.

export const text = { type: "string" };
export const integer = { type: "integer" };
export const texts = (...names: string[]) => Object.fromEntries(names.map((name) => [name, text]));
export const listOf = (items: object) => ({ type: "array", items });
export const objectOf = (properties: object, ...required: string[]) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});
export const oneOf = (words: string) => ({ ...text, enum: words.split(" ") });
export const json = (schema: object) => ({ content: { "application/json": { schema } } });
export const reference = (name: string) => ({ $ref: `#/components/schemas/${name}` });
