import { escaped } from "../../util/escape.ts";

const STRING_LITERAL = /"(?:[^"\\]|\\.)*"/g;
const MARKUP = /[<>[\]`*~&$]|(?<![A-Za-z0-9])_+|_+(?![A-Za-z0-9])/g;
// An escape, or a character with its accents: a name is never cut inside either.
const CHARACTER = /\\u[0-9a-f]{4}|\\.|.\p{M}*/gu;
const WORD = /(?:"(?:[^"\\]|\\.)*"|\S)+/g;
const CAPPED_ENDING = /… \(\d+ more characters\)$/;
const FIRST_WIDE_CHARACTER = 0x1100;
const SHORTEST_NAME = 12;

/** Some hosts render a form as Markdown. Inside a JSON literal an escape means the same, and cannot become a link or hide a line. */
export function withoutMarkup(line: string): string {
  return line.replace(STRING_LITERAL, (text) => text.replace(MARKUP, escaped));
}

/** The same for lines that differ only in their quoted names. */
export const withoutNames = (line: string) => line.replace(STRING_LITERAL, "…");

/** The most columns that a line can take in a form. Terminals disagree on which characters are wide, so all that may be count as two. */
export function columnsOf(line: string): number {
  let columns = 0;
  for (const character of withoutMarkup(line))
    columns += (character.codePointAt(0) ?? 0) < FIRST_WIDE_CHARACTER ? 1 : 2;
  return columns;
}

/** Cuts the middle out of a quoted name, since its end is often what tells it from its partner. */
function shortened(name: string, columns: number): string {
  const inner = name.slice(1, -1);
  const characters = inner.replace(CAPPED_ENDING, "").match(CHARACTER) ?? [];
  let text = name;
  for (let kept = Math.min(characters.length, columns); kept >= 0 && columnsOf(text) > columns; kept--) {
    // A name that was capped when it was quoted has no end left to show.
    const atEnd = CAPPED_ENDING.test(inner) ? 0 : Math.floor(kept / 2);
    text = `"${characters.slice(0, kept - atEnd).join("")}…${characters.slice(characters.length - atEnd).join("")}"`;
  }
  return text;
}

const withNamesOf = (columns: number, line: string) => line.replace(STRING_LITERAL, (name) => shortened(name, columns));

/** The widest that its names can be for a line to fit, if any width will do. */
function widestNames(line: string, columns: number): number | undefined {
  for (let width = columns; width >= SHORTEST_NAME; width--)
    if (columnsOf(withNamesOf(width, line)) <= columns) return width;
}

/** Fits a line by shortening its longest quoted names and, if that is not enough, dropping its last words. */
export function fitted(line: string, columns: number): string {
  if (columnsOf(line) <= columns) return line;
  const words = line.match(WORD)?.slice(0, columns) ?? [];
  // A name gives up no room to words that follow its own clause.
  const lastName = words.findLastIndex((word) => word.includes('"'));
  const clauseEnd = words.findIndex((word, index) => index >= lastName && /[.,:]$/.test(word));
  const clause = clauseEnd === -1 ? words.join(" ") : `${words.slice(0, clauseEnd + 1).join(" ")}…`;
  const width = widestNames(clause, columns) ?? SHORTEST_NAME;

  const kept = words.map((word) => withNamesOf(width, word));
  let text = kept.join(" ");
  while (columnsOf(text) > columns && kept.pop()) text = `${kept.join(" ").replace(/[.,:]$/, "")}…`;
  return text;
}
