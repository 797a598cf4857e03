import type { Path } from "./paths.ts";

export type JsonRecord = Record<string, unknown>;

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Follows a path through a reply of unknown shape. Anything missing gives `undefined`. */
export function at(value: unknown, ...path: Path): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== "object" || current === null) return undefined;
    current = (current as JsonRecord)[step];
  }
  return current;
}

/** Fabric sends numbers where it declares strings, so both count as text. Empty text counts as none. */
export function textIn(value: unknown): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function numberIn(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

export const textAt = (value: unknown, ...path: Path) => textIn(at(value, ...path));
export const numberAt = (value: unknown, ...path: Path) => numberIn(at(value, ...path));

export function listAt(value: unknown, ...path: Path): unknown[] {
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
