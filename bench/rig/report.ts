import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { table } from "../../scripts/docs/markdown.ts";
import { sum } from "./statistics.ts";

type Cell = string | number | undefined;

export const tokensIn = (texts: string[]) => sum(texts.map((text) => countTokens(text)));

/** Whole from 100 up, and three significant digits below. */
export function shown(cell: Cell): string {
  if (typeof cell !== "number") return cell ?? "";
  return cell.toLocaleString(
    "en",
    Math.abs(cell) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}

export function figures(headings: string[], rows: Cell[][]): string {
  return table(
    headings,
    rows.map((row) => row.map(shown)),
  );
}

export interface Target {
  what: string;
  /** Absent when the peer, which it is relative to, did not run. */
  measured: number | undefined;
  atMost: number;
  unit?: string;
}

export function relative(what: string, ours: number | undefined, other: number | undefined, atMost: number): Target {
  return { what, measured: ours === undefined || other === undefined ? undefined : ours / other, atMost, unit: "x" };
}

export function targets(list: Target[]): string {
  return figures(
    ["Target", "At most", "Measured", "Result"],
    list.map(({ what, measured, atMost, unit = "" }) =>
      measured === undefined
        ? [what, shown(atMost) + unit, "", "not measured"]
        : [what, shown(atMost) + unit, shown(measured) + unit, measured <= atMost ? "met" : "**missed**"],
    ),
  );
}
