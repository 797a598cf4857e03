import { decodeCursor, encodeCursor } from "../query/cursor.ts";

/**
 * Where a job goes on. Its work and its findings are each ordered by a key that does not depend on their neighbours,
 * so a changing estate cannot make the cursor skip anything that was there all along.
 */
export interface Position {
  /** When the first call began. Later calls keep its windows, and so its ranking. */
  now: number;
  /** Work up to this key has been reported. */
  from?: string;
  /** Set with `after`: the end of the work whose findings are being listed. */
  until?: string;
  /** The rank of the last finding shown. */
  after?: string;
}

export const cursorAt = (query: unknown, { now, from, until, after }: Position) =>
  encodeCursor(query, [now.toString(36), from, until, after]);

export function positionOf(query: unknown, cursor: string): Position {
  const [now = "", from, until, after] = decodeCursor(query, cursor);
  return { now: Number.parseInt(now, 36), from, until, after };
}
