// Writes Terraform's language, laid out as `terraform fmt` would.
import { hasHiddenCharacter } from "./escape.ts";
import { isRecord } from "./json.ts";

/** Code, which is written as it is. Never make one of somebody's text. */
export class HclExpression {
  readonly code: string;

  constructor(code: string) {
    this.code = code;
  }
}

/** A block inside another. It takes its name from the key that holds it. */
export class HclBlock {
  readonly body: HclBody;

  constructor(body: HclBody) {
    this.body = body;
  }
}

/** A value that is known only when the file is written, such as a reference to another block. */
export class HclPlaceholder<Meaning = unknown> {
  readonly meaning: Meaning;

  constructor(meaning: Meaning) {
    this.meaning = meaning;
  }
}

type Resolved = string | HclExpression;
type Resolve = (placeholder: HclPlaceholder) => Resolved;
export type HclValue = Resolved | number | boolean | HclPlaceholder | HclValue[] | { [key: string]: HclValue };
export type HclBody = Record<string, HclValue | HclBlock | HclBlock[] | undefined>;

const SHORT_ESCAPES: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function codePointEscape(character: string): string {
  // HCL refuses half of a surrogate pair, which Terraform's own JSON reader turns into this character.
  const hex = /\p{Cs}/u.test(character) ? "fffd" : (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** A string that Terraform reads as this very text, with no template in it and nothing invisible. */
export function hclString(text: string): string {
  const escapeOf = (one: string) => SHORT_ESCAPES[one] ?? (hasHiddenCharacter(one) ? codePointEscape(one) : one);
  // A `$` or `%` before a brace starts a template, unless it is doubled.
  return `"${text.replace(/["\\]|[^ -~]/gu, escapeOf).replace(/[$%](?=\{)/g, "$&$&")}"`;
}

function codeOf(value: HclValue, resolve: Resolve): string {
  if (value instanceof HclPlaceholder) return codeOf(resolve(value), resolve);
  if (value instanceof HclExpression) return value.code;
  if (Array.isArray(value)) return `[${value.map((entry) => codeOf(entry, resolve)).join(", ")}]`;
  if (!isRecord(value)) return typeof value === "string" ? hclString(value) : String(value);
  const fields = Object.entries(value).map(([key, entry]) => `${key} = ${codeOf(entry, resolve)}`);
  return `{ ${fields.join(", ")} }`;
}

function linesOf(header: string, body: HclBody, resolve: Resolve): string[] {
  const attributes: [name: string, code: string][] = [];
  const blocks: string[] = [];
  for (const [name, value] of Object.entries(body)) {
    const inner = [value].flat().filter((entry) => entry instanceof HclBlock);
    if (inner.length) blocks.push(...inner.flatMap((block) => linesOf(name, block.body, resolve)));
    else if (value !== undefined) attributes.push([name, codeOf(value as HclValue, resolve)]);
  }
  const width = Math.max(...attributes.map(([name]) => name.length));
  const lines = [...attributes.map(([name, code]) => `${name.padEnd(width)} = ${code}`), ...blocks];
  return [`${header} {`, ...lines.map((line) => `  ${line}`), "}"];
}

function unresolved(): never {
  throw new Error("A placeholder has nothing to resolve it.");
}

/** A whole block: its attributes, then its inner blocks. Whatever is `undefined` is left out. */
export function hclBlock(header: string, body: HclBody, resolve: Resolve = unresolved): string {
  return `${linesOf(header, body, resolve).join("\n")}\n`;
}

/** Each line as a comment. Somebody's text must be quoted first, so that it holds no control character. */
export const hclComment = (text: string) =>
  `${text.trimEnd().replace(/^(.?)/gm, (first) => (first ? `# ${first}` : "#"))}\n`;
