import { randomBytes } from "node:crypto";
import { decodeCursor, encodeCursor } from "../query/cursor.ts";

/** What a job's cursor holds. It is enough for a process that lacks the job to read again and go on. */
export interface Position {
  job: string;
  /** When the first call began. Later calls keep its windows, and so its ranking. */
  now: number;
  /** The rank of the last finding shown. A rank does not depend on other findings, so a changing estate skips none. */
  after?: string;
}

// Part of the checksum, so that a cursor whose parts mean something else is refused and not misread.
const FORMAT = 3;

export const newPosition = (now: number): Position => ({ job: randomBytes(4).toString("hex"), now });

export const cursorAt = (query: unknown, { job, now, after }: Position) =>
  encodeCursor([FORMAT, query], [now.toString(36), job, after]);

export function positionOf(query: unknown, cursor: string): Position {
  const [now = "", job = "", after] = decodeCursor([FORMAT, query], cursor);
  return { job, now: Number.parseInt(now, 36), after };
}
