/** A JSON object in Fabric's own shape. */
export type Row = { [field: string]: unknown };

export const isRow = (value: unknown): value is Row =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const splitPointers = new Map<string, string[]>();

/** Reads a JSON pointer. Pointers are written in the simulator's source, so there are few to remember. */
export function at(value: unknown, pointer: string): unknown {
  let fields = splitPointers.get(pointer);
  if (!fields) {
    fields = pointer.split("/").slice(1);
    splitPointers.set(pointer, fields);
  }
  let current = value;
  for (const field of fields) {
    if (Array.isArray(current)) current = current[Number(field)];
    else if (isRow(current)) current = current[field];
    else return undefined;
  }
  return current;
}

/** The text at a pointer, or "" when there is none. */
export function textAt(value: unknown, pointer: string): string {
  const found = at(value, pointer);
  return typeof found === "string" || typeof found === "number" ? String(found) : "";
}

/** The number at a pointer, or 0 when there is none. */
export function numberAt(value: unknown, pointer: string): number {
  const found = at(value, pointer);
  return typeof found === "number" ? found : 0;
}

export function rowAt(value: unknown, pointer: string): Row {
  const found = at(value, pointer);
  return isRow(found) ? found : {};
}

export function listAt(value: unknown, pointer: string): unknown[] {
  const found = at(value, pointer);
  return Array.isArray(found) ? found : [];
}

export function pick(row: Row, ...fields: string[]): Row {
  const picked: Row = {};
  for (const field of fields) if (row[field] !== undefined) picked[field] = row[field];
  return picked;
}

export function omit(row: Row, ...fields: string[]): Row {
  const rest: Row = {};
  for (const field in row) if (!fields.includes(field)) rest[field] = row[field];
  return rest;
}

/** Merges deeply into `row`. Nested objects are copied, never changed, because rows share them. */
export function mergeInto(row: Row, changes: Row): Row {
  for (const field in changes) {
    const before = row[field];
    const after = changes[field];
    if (after === undefined) delete row[field];
    else row[field] = isRow(before) && isRow(after) ? merged(before, after) : after;
  }
  return row;
}

export const merged = (row: Row, changes: Row): Row => mergeInto({ ...row }, changes);

export const uuidOf = (row: Row): string => String(row.uuid);
