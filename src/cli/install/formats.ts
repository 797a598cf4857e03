import { patch } from "@decimalturn/toml-patch";
// The package's main file loads its parts in a way that cannot be bundled.
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser/lib/esm/main.js";
import * as toml from "smol-toml";
import { at, isRecord, type JsonRecord } from "../../util/json.ts";
import { ENTRY_NAME } from "./hosts.ts";

/** A kind of config file. Its errors name a line and never quote it, since other servers' secrets are there. */
interface Format {
  parse(text: string): unknown;
  /** Sets our entry in `section` and keeps the rest of the text. */
  withEntry(text: string, section: string, entry: JsonRecord): string;
}

const lineEndOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

/** The document that an edit must give. */
export function withEntrySet(document: unknown, section: string, entry: JsonRecord): JsonRecord {
  const servers = at(document, section);
  return { ...(isRecord(document) && document), [section]: { ...(isRecord(servers) && servers), [ENTRY_NAME]: entry } };
}

const json: Format = {
  parse(text) {
    const errors: ParseError[] = [];
    const document = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return document === undefined ? {} : document;
    const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw new Error(`line ${text.slice(0, first.offset).split(/\r\n?|\n/).length}: ${problem.toLowerCase()}`);
  },
  withEntry(text, section, entry) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const eol = lineEndOf(text);
    const formattingOptions = { eol, insertSpaces: indent[0] === " ", tabSize: indent.length };
    const start = parse(text) === undefined ? `${text}${text && eol}{}${eol}` : text;
    // Put last, it would come between the entry before it and that entry's comment.
    return applyEdits(
      start,
      modify(start, [section, ENTRY_NAME], entry, { formattingOptions, getInsertionIndex: () => 0 }),
    );
  },
};

const tomlFormat: Format = {
  parse(text) {
    try {
      return toml.parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof toml.TomlError)) throw error;
      throw new Error(`line ${error.line}: ${error.message.split("\n")[0]?.replace("Invalid TOML document: ", "")}`);
    }
  },
  withEntry(text, section, entry) {
    const document = this.parse(text);
    const isInline = new RegExp(`^\\s*["']?${section}["']?\\s*=`, "m").test(text);
    if (isInline || at(document, section, ENTRY_NAME)) return patch(text, withEntrySet(document, section, entry));
    // A new server gets a table of its own at the end, as Codex itself would write it.
    const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    const table = toml.stringify({ [section]: { [ENTRY_NAME]: entry } }).trim();
    return text + `${gap}${table}\n`.replaceAll("\n", lineEndOf(text));
  },
};

export const formatOf = (path: string): Format => (path.endsWith(".toml") ? tomlFormat : json);
