import { isUtf8 } from "node:buffer";
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { writeFileSync as writeAtomically } from "atomically";
import { messageOf, UsageError } from "../../util/failure.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import { formatOf, withEntrySet } from "./formats.ts";
import { ENTRY_NAME } from "./hosts.ts";

// Parsers differ in the prototypes that they give objects.
const isSame = (a: unknown, b: unknown) => isDeepStrictEqual(structuredClone(a), structuredClone(b));

function readOrExplain(path: string): Buffer {
  if (!existsSync(path)) throw new Error("it is a link to a file that does not exist");
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("it is not UTF-8 text. Save it as UTF-8");
  return bytes;
}

/** A host's config file, as far as our entry in it goes. */
export function readConfigFile(path: string, section: string) {
  const format = formatOf(path);
  const refusal = (problem: string) => new UsageError(`${path} cannot be used, and was left as it is: ${problem}`);
  function read() {
    try {
      const original = lstatSync(path, { throwIfNoEntry: false }) && readOrExplain(path);
      const text = original?.toString().replace(/^\ufeff/, "") ?? "";
      return { original, text, document: format.parse(text) };
    } catch (error) {
      throw refusal(messageOf(error));
    }
  }
  const { original, text, document } = read();
  if (!isRecord(document)) throw refusal("it does not hold an object");
  const servers = document[section];
  if (servers !== undefined && !isRecord(servers)) throw refusal(`its ${section} is not an object`);
  const earlier = servers?.[ENTRY_NAME];

  return {
    entry: isRecord(earlier) ? earlier : undefined,

    /** The text with the entry set, once it has been read back and nothing else has moved. None if it is set already. */
    textWith(entry: JsonRecord): string | undefined {
      if (isSame(earlier, entry)) return undefined;
      const edited = format.withEntry(text, section, entry);
      if (!isSame(format.parse(edited), withEntrySet(document, section, entry)))
        throw refusal(`the edit would not read back as meant. Is ${section} or ${ENTRY_NAME} in it twice?`);
      return original?.toString().startsWith("\ufeff") ? `\ufeff${edited}` : edited;
    },

    /**
     * Follows a symbolic link and keeps the mode. Gives the path of the backup, which is kept away from the file: it can
     * hold secrets, and a project's ignore rules would not cover it.
     */
    replace(text: string, backupFolder: string): string | undefined {
      if (!original) return void writeAtomically(path, text, { mode: 0o600 });
      // A rename would succeed over a read-only file.
      accessSync(path, constants.W_OK);
      const backup = join(backupFolder, `${new Date().toISOString().replaceAll(":", "-")}-${basename(path)}`);
      mkdirSync(backupFolder, { recursive: true, mode: 0o700 });
      writeFileSync(backup, original, { mode: 0o600, flag: "wx" });
      writeAtomically(path, text);
      return backup;
    },
  };
}
