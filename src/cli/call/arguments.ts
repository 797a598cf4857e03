import { text } from "node:stream/consumers";
import { quoted } from "../../util/escape.ts";
import { messageOf, UsageError } from "../../util/failure.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";

const PAIR = /^(\w+)=(.*)$/s;

const WAYS = `Any of these works:
  resource=connections metro=DC        in every shell
  '{"resource": "connections"}'        in bash, zsh and PowerShell 7.3 or later
  "{\\"resource\\": \\"connections\\"}"    in cmd.exe
  - < arguments.json                   from standard input`;

/** What most likely became of the JSON on its way here. */
function damageTo(json: string, error: unknown): string {
  if (json.trim() === "") return "They are empty, as an unset variable is.";
  if (/[“”‘’]/.test(json)) return "They have curly quotes, as a word processor makes them.";
  if (json.startsWith("'")) return "The single quotes around them came too, as they do from cmd.exe.";
  if (json.startsWith('{\\"')) return "The backslashes before their quotes came too. This shell needs none.";
  if (json.startsWith("{'")) return "JSON takes double quotes, and not single ones.";
  if (/^\{?\s*\w+\s*:/.test(json)) return "They have no double quotes, which the shell may have removed.";
  return quoted(messageOf(error), 200);
}

function parseJson(json: string, what: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new UsageError(`${what} not JSON: ${quoted(json)}\n${damageTo(json, error)}\n${WAYS}`);
  }
}

/** Values stay text, which the tool's schema then turns into numbers, flags, lists and objects. */
function fromPairs(words: string[]): JsonRecord {
  const given = new Map<string, string>();
  for (const word of words) {
    const [, name = "", value = ""] = PAIR.exec(word) ?? [];
    if (given.has(name)) throw new UsageError(`${name} is given twice. Write a list in JSON, as '${name}=["a","b"]'.`);
    // An empty argument counts as absent, so an unset variable would widen the question.
    if (value === "") throw new UsageError(`${name} has no value.`);
    if (value.startsWith("{")) parseJson(value, `The fields of ${name} are`);
    given.set(name, value);
  }
  return Object.fromEntries(given);
}

/** A tool's arguments, from one JSON object, from `name=value` words, or from standard input for `-`. */
export async function toolArguments(words: string[]): Promise<JsonRecord> {
  if (words.every((word) => PAIR.test(word))) return fromPairs(words);
  if (words.length > 1) {
    const pieces = words.map((word) => quoted(word)).join(" ");
    throw new UsageError(`The arguments came in ${words.length} pieces, as unquoted JSON does: ${pieces}\n${WAYS}`);
  }
  const [word = ""] = words;
  const given = parseJson(word === "-" ? await text(process.stdin) : word, "The arguments are");
  if (!isRecord(given)) throw new UsageError(`The arguments must be one JSON object.\n${WAYS}`);
  return given;
}
