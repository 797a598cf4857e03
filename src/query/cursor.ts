import * as z from "zod";
import { Failure } from "../util/failure.ts";
import { sha256 } from "../util/ids.ts";
import { isRecord } from "../util/json.ts";

/** Where a result stopped: after a certain row rather than at a number, so that a changing list loses none. */
export interface Position {
  /** A digest of the last row that was shown. */
  after: string;
  /** Where that row was in Fabric's own list, if the list was not scanned. */
  offset?: number;
}

const CURSOR = z.tuple([z.string(), z.string().length(12), z.coerce.number().int().min(0).optional()]);

export const digestOf = (text: string) => sha256(text).slice(0, 12);

function sealOf(query: unknown, { after, offset }: Position): string {
  const inOrder = (_: string, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return digestOf(JSON.stringify([query, after, offset], inOrder));
}

export function cursorFor(query: unknown, position: Position): string {
  return [sealOf(query, position), position.after, position.offset ?? []].flat().join(".");
}

export function positionIn(cursor: string, query: unknown): Position {
  const [seal, after = "", offset] = CURSOR.safeParse(cursor.trim().split(".")).data ?? [];
  if (seal === sealOf(query, { after, offset })) return { after, offset };
  throw new Failure("invalid_cursor", "The cursor is damaged, or belongs to another search.", {
    next: "Repeat the filters, sort and grouping that gave it, with next_cursor unchanged; or leave it out to start again.",
  });
}

export function lostPosition(): Failure {
  return new Failure("stale_cursor", "The list has changed, and the row that the cursor follows is no longer in it.", {
    next: "Search again without the cursor.",
  });
}
