import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";
import { listAt } from "../../util/json.ts";
import { alignedLines } from "../table.ts";

export const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);

export function say(text = ""): void {
  process.stdout.write(`${text}\n`);
}

export function heading(text: string): void {
  say(`\n${interactive ? styleText("bold", text) : text}`);
}

export function indented(text: string, margin = "  "): void {
  say(text.replace(/^/gm, margin));
}

/** Prints a result's `columns` and `rows`. */
export function printTable(result: unknown): void {
  const rows = [listAt(result, "columns"), ...listAt(result, "rows")].map((row) =>
    listAt(row).map((cell) => String(cell ?? "-")),
  );
  indented(alignedLines(rows).join("\n"));
}

/** Anything but a yes is a no, the end of input included. */
export async function askYesNo(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
