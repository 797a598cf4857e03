import { sum } from "./numbers.ts";

const SAMPLE = 32;
const DEEPEST = 10;
const [SLOT_BYTES, HEADER_BYTES] = [8, 24];

/** About how much memory some data takes. A long list is judged by an even sample, so that this stays quick. */
export function bytesHeldBy(value: unknown, depth = 0): number {
  if (typeof value === "string") return SLOT_BYTES + HEADER_BYTES + value.length;
  if (typeof value !== "object" || value === null || depth === DEEPEST) return SLOT_BYTES;
  const parts = Array.isArray(value) ? value : value instanceof Map ? [...value] : Object.values(value);
  const count = Math.min(parts.length, SAMPLE);
  const sampled = Array.from({ length: count }, (_, index) => parts[Math.floor((index * parts.length) / count)]);
  const mean = sum(sampled.map((part) => bytesHeldBy(part, depth + 1))) / (count || 1);
  return SLOT_BYTES + HEADER_BYTES + Math.ceil(mean * parts.length);
}
