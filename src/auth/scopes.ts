import { LEVELS, type Level } from "../policy/access.ts";

/** The highest level that a client named in its `scope`. */
export function levelAskedFor(scope: unknown): Level | undefined {
  const named = String(scope).split(" ");
  return LEVELS.findLast((level) => named.includes(level));
}
