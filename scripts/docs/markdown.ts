export const code = (text: string) => `\`${text}\``;

/** Our own text for a table cell, where `|` would end the cell and `<` would start a tag. */
function cell(text: string): string {
  return text
    .replaceAll("|", "\\|")
    .replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found))
    .replaceAll("\n", " ");
}

export function table(headings: string[], rows: string[][]): string {
  return [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

export function page(title: string, ...blocks: string[]): string {
  return `${["<!-- Written by `npm run generate`. Do not edit. -->", `# ${title}`, ...blocks].join("\n\n")}\n`;
}
