import type { JsonRecord } from "../util/json.ts";

export const LARGEST_RESULT_BYTES = 24_000;
export const LONGEST_STRING = 600;

/** A result that may be cut by whole rows. `render` is asked for as many as fit, and adds the cursor for the rest. */
export class Rows {
  readonly count: number;
  readonly render: (kept: number) => JsonRecord;
  readonly mostBytes: number;

  constructor(count: number, render: (kept: number) => JsonRecord, mostBytes = LARGEST_RESULT_BYTES) {
    this.mostBytes = mostBytes;
    this.count = count;
    this.render = render;
  }
}

/** Long text of our own, such as a diagram or a cursor. It is not capped and keeps its line breaks. */
export class Verbatim {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Result = JsonRecord | Rows;
