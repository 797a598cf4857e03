import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import { isRecord } from "../util/json.ts";

export const digestOf = (text: string) => sha256(text).slice(0, 12);

const withSortedKeys = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The parts, which hold no dots, and a checksum that ties them to the query. */
export function encodeCursor(query: unknown, parts: (string | number | undefined)[]): string {
  const text = parts.join(".");
  return `${text}.${digestOf(JSON.stringify([query, text], withSortedKeys))}`;
}

export function decodeCursor(query: unknown, cursor: string): (string | undefined)[] {
  const parts = cursor.trim().split(".").slice(0, -1);
  if (encodeCursor(query, parts) === cursor.trim()) return parts.map((part) => part || undefined);
  throw new Failure("invalid_cursor", "The cursor is damaged, or belongs to another question.", {
    next: "Repeat the arguments that gave it, with next_cursor unchanged; or leave it out to start again.",
  });
}

/** Where a list stopped: after a certain row rather than at a number, so that a changing list loses none. */
export interface RowPosition {
  /** A digest of the last row that was shown. */
  after: string;
  /** Where that row was in Fabric's own list, if the list was not scanned. */
  offset?: number;
}

export const cursorFor = (query: unknown, { after, offset }: RowPosition) => encodeCursor(query, [after, offset]);

export function positionIn(cursor: string, query: unknown): RowPosition {
  const [after = "", offset = ""] = decodeCursor(query, cursor);
  return { after, offset: /^\d+$/.test(offset) ? Number(offset) : undefined };
}

export function lostPosition(): Failure {
  return new Failure("stale_cursor", "The list has changed, and the row that the cursor follows is no longer in it.", {
    next: "Search again without the cursor.",
  });
}
