import type { Path } from "./paths.ts";

export type JsonRecord = Record<string, unknown>;

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Follows a path through a reply of unknown shape. Anything missing gives `undefined`. */
export function at(value: unknown, ...path: (string | number)[]): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== "object" || current === null) return undefined;
    current = (current as JsonRecord)[step];
  }
  return current;
}

/** Fabric sends numbers where it declares strings, so both count as text. */
export function textAt(value: unknown, ...path: (string | number)[]): string | undefined {
  const found = at(value, ...path);
  if (typeof found === "number") return String(found);
  return typeof found === "string" && found !== "" ? found : undefined;
}

export function numberAt(value: unknown, ...path: (string | number)[]): number | undefined {
  const found = at(value, ...path);
  const number = typeof found === "string" && found.trim() !== "" ? Number(found) : found;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export function listAt(value: unknown, ...path: (string | number)[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** Replaces a value whose holder exists. */
export function setAt(root: unknown, path: Path, value: unknown): void {
  (at(root, ...path.slice(0, -1)) as JsonRecord)[String(path.at(-1))] = value;
}

/** The rows of a list reply, which is `{data}` or, from some endpoints, a bare array. */
export function rowsOf(reply: unknown): JsonRecord[] {
  return (Array.isArray(reply) ? reply : listAt(reply, "data")).filter(isRecord);
}
