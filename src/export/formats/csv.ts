import { stringify } from "csv-stringify/sync";
import { visible } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { flattened, mainRows } from "../flat-rows.ts";
import type { ExportFormat } from "../format.ts";

// Without it, Excel reads the file in the machine's own code page.
const BYTE_ORDER_MARK = "\ufeff";

// Line breaks and tabs are safe in a quoted cell. Joiners and the emoji selector are part of how some names are spelt.
const MAY_HIDE = /(?:(?!\r\n|\n|\t|\u200c|\u200d|\ufe0f).)+/gsu;

// Where a spreadsheet splits at semicolons, a quote after a comma is only text, so a cell can start inside one of ours.
const FORMULA_AFTER_BREAK = /([;\n]"*)(?=[=+@-])/g;

const OPTIONS = {
  escape_formulas: true,
  record_delimiter: "windows",
  // Some spreadsheets split at a semicolon or a tab as well as at a comma.
  quoted_match: /[;\t\n]/,
  cast: { boolean: String },
} as const;

const keptAsText = (cell: string) => cell.replace(MAY_HIDE, visible).replace(FORMULA_AFTER_BREAK, "$1'");

function lineOf(cells: unknown[]): string {
  const shown = cells.map((cell) => (typeof cell === "string" ? keptAsText(cell) : cell));
  return stringify([shown], OPTIONS);
}

function columnsIn(rows: Iterable<JsonRecord>): string[] {
  const columns = new Set<string>();
  for (const row of rows) for (const name of flattened(row).keys()) columns.add(name);
  return [...columns];
}

export const CSV: ExportFormat = {
  name: "csv",
  extension: "csv",
  mediaType: "text/csv; charset=utf-8",
  async *write(source) {
    const { count, rows, columns = columnsIn(rows()) } = mainRows(await source.answer());
    yield BYTE_ORDER_MARK + lineOf(columns);
    for (const row of rows()) {
      const cells = flattened(row);
      yield lineOf(columns.map((name) => cells.get(name)));
    }
    return count;
  },
};
