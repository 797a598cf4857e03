import { digestOf } from "../query/cursor.ts";
import { Failure } from "../util/failure.ts";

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

const sealOf = (query: unknown, text: string) => digestOf(JSON.stringify([query, text]));

export function cursorAt(query: unknown, { now, from, until, after }: Position): string {
  const text = [now.toString(36), from, until, after].join(".");
  return `${text}.${sealOf(query, text)}`;
}

export function positionOf(query: unknown, cursor: string): Position {
  const [now = "", ...keys] = cursor.split(".");
  const [from, until, after] = keys.map((key) => key || undefined);
  const position = { now: Number.parseInt(now, 36), from, until, after };
  if (cursorAt(query, position) === cursor) return position;
  throw new Failure("invalid_cursor", "The cursor is damaged, or belongs to another question.", {
    next: "Repeat the arguments that gave it, with next_cursor unchanged; or leave it out to start again.",
  });
}
