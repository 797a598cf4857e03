import { isUtf8 } from "node:buffer";
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeFileSync as writeAtomically } from "atomically";
import { messageOf, UsageError } from "../../util/failure.ts";
import { at, isRecord, type JsonRecord } from "../../util/json.ts";
import { formatOf, withEntrySet } from "./formats.ts";
import { ENTRY_NAME } from "./hosts.ts";

// Parsers differ in the prototypes that they give objects.
const isSame = (a: unknown, b: unknown) => isDeepStrictEqual(structuredClone(a), structuredClone(b));

/** A host's config file, as far as our entry in it goes. */
export class ConfigFile {
  readonly path: string;
  readonly #section: string;
  readonly #original: Buffer | undefined;
  readonly #byteOrderMark: string;
  readonly #text: string;
  readonly #document: unknown;

  constructor(path: string, section: string) {
    this.path = path;
    this.#section = section;
    try {
      this.#original = lstatSync(path, { throwIfNoEntry: false }) && readOrExplain(path);
      const text = this.#original?.toString() ?? "";
      this.#byteOrderMark = text.startsWith("\ufeff") ? "\ufeff" : "";
      this.#text = text.slice(this.#byteOrderMark.length);
      this.#document = formatOf(path).parse(this.#text);
    } catch (error) {
      throw this.#refusal(messageOf(error));
    }
    if (!isRecord(this.#document)) throw this.#refusal("it does not hold an object");
    const servers = this.#document[section];
    if (servers !== undefined && !isRecord(servers)) throw this.#refusal(`its ${section} is not an object`);
  }

  get entry(): JsonRecord | undefined {
    const entry = at(this.#document, this.#section, ENTRY_NAME);
    return isRecord(entry) ? entry : undefined;
  }

  holds(entry: JsonRecord): boolean {
    return isSame(this.entry, entry);
  }

  /** The file's text with the entry set, once it has been read back and nothing else has moved. */
  textWith(entry: JsonRecord): string {
    const format = formatOf(this.path);
    const text = format.withEntry(this.#text, this.#section, ENTRY_NAME, entry);
    if (isSame(format.parse(text), withEntrySet(this.#document, this.#section, ENTRY_NAME, entry)))
      return this.#byteOrderMark + text;
    throw this.#refusal(`the edit would not read back as meant. Is ${this.#section} or ${ENTRY_NAME} in it twice?`);
  }

  /**
   * Follows a symbolic link and keeps the mode. Gives the path of the backup, which is kept away from the file: it can
   * hold secrets, and a project's ignore rules would not cover it.
   */
  replace(text: string, backupFolder: string): string | undefined {
    if (!this.#original) return void writeAtomically(this.path, text, { mode: 0o600 });
    // A rename would succeed over a read-only file.
    accessSync(this.path, constants.W_OK);
    const backup = join(backupFolder, `${new Date().toISOString().replaceAll(":", "-")}-${basename(this.path)}`);
    mkdirSync(backupFolder, { recursive: true, mode: 0o700 });
    writeFileSync(backup, this.#original, { mode: 0o600, flag: "wx" });
    writeAtomically(this.path, text);
    return backup;
  }

  #refusal(problem: string): UsageError {
    return new UsageError(`${this.path} cannot be used, and was left as it is: ${problem}`);
  }
}

function readOrExplain(path: string): Buffer {
  if (!existsSync(path)) throw new Error("it is a link to a file that does not exist");
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("it is not UTF-8 text. Save it as UTF-8");
  return bytes;
}
