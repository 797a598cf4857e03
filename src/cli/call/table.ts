// An answer for a person at a terminal.
import stringWidth from "string-width";
import { type FlatCell, flattened, mainRows } from "../../export/flat-rows.ts";
import type { ExportFormat } from "../../export/format.ts";
import { listOf, type MainList } from "../../query/whole-answer.ts";
import { visible } from "../../util/escape.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import { alignedLines } from "../aligned-lines.ts";

const WIDEST_COLUMN = 48;
const WIDEST_TABLE = 160;
const COMMON_SHARE = 0.75;
const LONGEST_LINE = 100;

const textOf = (cell: FlatCell) => visible(String(cell ?? ""));
const depthOf = (name: string) => name.split(".").length;
const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
const isScalar = (value: unknown): value is FlatCell => typeof value !== "object" || value === null;

/** For rows that differ in their fields: the short fields that most of them have, while there is room. */
function commonColumns({ count, rows }: MainList): { columns: string[]; others: number } {
  const seen = new Map<string, { rows: number; width: number }>();
  for (const row of rows()) {
    for (const [name, cell] of flattened(row)) {
      const known = seen.get(name) ?? { rows: 0, width: name.length };
      const text = String(cell ?? "");
      const width = text.startsWith("[{") ? Number.POSITIVE_INFINITY : text.length;
      seen.set(name, { rows: known.rows + 1, width: Math.max(known.width, width) });
    }
  }
  const columns: string[] = [];
  let room = WIDEST_TABLE;
  for (const [name, { rows: having, width }] of [...seen].sort(([a], [b]) => depthOf(a) - depthOf(b))) {
    const fits = width <= Math.min(room, WIDEST_COLUMN) && !/href$/i.test(name);
    if (name !== "name" && !(fits && having > count * COMMON_SHARE)) continue;
    columns.push(name);
    room -= width + 2;
  }
  return { columns, others: seen.size - columns.length };
}

/** What a row has beyond the table's columns, several fields to a line. */
function detailLines(row: JsonRecord, columns: string[]): string[] {
  const lines: string[] = [];
  for (const [name, cell] of flattened(row)) {
    if (cell === undefined || columns.includes(name)) continue;
    const field = `${visible(name)}: ${textOf(cell)}`;
    const last = lines.at(-1);
    if (last && stringWidth(last + field) < LONGEST_LINE) lines[lines.length - 1] = `${last}   ${field}`;
    else lines.push(field);
  }
  return indented(indented(lines));
}

function* tableLines(list: MainList): Generator<string> {
  const { columns, others } = list.columns ? { columns: list.columns, others: 0 } : commonColumns(list);
  const cells = Array.from(list.rows(), (row) => {
    const flat = flattened(row);
    return columns.map((name) => textOf(flat.get(name)) || "-");
  });
  const [header = "", ...lines] = alignedLines([columns.map((name) => visible(name).toUpperCase()), ...cells]);
  // Fabric's own rows have too many fields to read on a screen.
  const isRaw = list.field === "data";
  yield header;
  let index = 0;
  for (const row of list.rows()) {
    yield lines[index++] ?? "";
    if (others && !isRaw) yield* detailLines(row, columns);
  }
  if (others && isRaw) yield `(${others} more fields are in --format json and csv)`;
}

function fieldLines(name: string, value: unknown): string[] {
  const label = `${visible(name)}:`;
  // The diagram is our own text, and is of no use on one line.
  if (name === "mermaid") return [label, ...indented(String(value).split("\n").map(visible))];
  if (isScalar(value)) return [`${label} ${textOf(value) || "-"}`];
  const entries = Object.entries(value as JsonRecord);
  if (entries.length === 0) return [`${label} none`];
  if (entries.every(([, each]) => isScalar(each))) {
    const items = entries.map(([key, each]) => textOf(Array.isArray(value) ? (each as FlatCell) : `${key} ${each}`));
    const line = `${label} ${items.join(", ")}`;
    return line.length <= LONGEST_LINE ? [line] : [label, ...indented(items)];
  }
  if (Array.isArray(value) && value.every(isRecord))
    return [label, ...indented([...tableLines(listOf(name, value, (row) => row))])];
  return [label, ...indented(entries.flatMap(([key, each]) => fieldLines(key, each)))];
}

export const TABLE: Pick<ExportFormat, "name" | "write"> = {
  name: "table",
  async *write(source) {
    const answer = await source.answer();
    const { head, list } = answer;
    if (list) {
      for (const line of list.count ? tableLines(list) : [`No ${list.field}.`]) yield `${line}\n`;
      yield "\n";
    }
    // After the rows, where it is still on the screen when a long table has gone by.
    const { columns: _, ...summary } = head;
    const fields = Object.entries({ ...(list ? summary : head), ...(source.simulated && { simulated: true }) });
    for (const line of fields.flatMap(([name, value]) => fieldLines(name, value))) yield `${line}\n`;
    return mainRows(answer).count;
  },
};
