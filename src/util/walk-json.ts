import { isRecord } from "./json.ts";
import type { Path } from "./paths.ts";

/** Every scalar, empty list and empty object in a value, with the path to it. */
export function* leavesOf(value: unknown, path: Path = []): Generator<[Path, unknown]> {
  const children: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(isRecord(value) ? value : {});
  if (children.length === 0 && value !== undefined) yield [path, value];
  for (const [step, child] of children) yield* leavesOf(child, [...path, step]);
}

/** A copy with every string replaced. */
export function mapStrings(value: unknown, replace: (text: string) => unknown): unknown {
  if (typeof value === "string") return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapStrings(child, replace)]));
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}
