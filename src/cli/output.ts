/** Writes lines to standard output. */
export function say(...lines: string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}
