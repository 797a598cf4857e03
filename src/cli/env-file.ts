import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { isPath, SETTING_NAMES, settingNamed } from "../server/settings/declarations.ts";
import {
  type Environment,
  holdsPlaceholder,
  isPlaceholder,
  pastingFault,
  settingMeantBy,
  withHome,
} from "../server/settings/variables.ts";
import { messageOf, UsageError } from "../util/failure.ts";

// The usual parsers skip a line that they cannot read and cut a value at `#`. Here that loses a guard rail or a secret.
const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_][\w.-]*)\s*=(.*)$/s;
const QUOTED = /^(["'])((?:(?!\1).)*)\1(?:\s+#.*)?$/s;

function valueIn(name: string, written: string): string {
  const quoted = QUOTED.exec(written.trim())?.[2];
  if (quoted !== undefined) return quoted;
  const value = written.replace(/\s#.*/s, "").trim();
  if (/^["'`“”„‘’]/.test(value))
    throw new Error("the quotes do not match. Use one straight pair, of a kind that the value does not hold");
  if (settingNamed(name)?.secret && /\s#\S/.test(written))
    throw new Error("the # could be a comment or part of the secret. Put the secret in quotes");
  if (/EQUINIX_\w+=/.test(value)) throw new Error("two settings are on one line");
  return value;
}

function assignmentIn(line: string, folder: string): [string, string] {
  const [, name, written = ""] = ASSIGNMENT.exec(line) ?? [];
  if (!name) throw new Error("expected NAME=value, or a comment that starts with #");
  const value = valueIn(name, written);
  const setting = settingNamed(name);
  if (!setting) {
    // Other programs' variables may share the file, but a misspelling of one of ours is refused.
    const meant = settingMeantBy(name, SETTING_NAMES);
    if (meant) throw new Error(`${name} is not a setting. Did you mean ${meant}?`);
    return [name, value];
  }
  // `NAME=${NAME}` asks for the environment's value, which is what an unset line gets.
  if (isPlaceholder(value) && /(\w+)\W*$/.exec(value)?.[1] === name) return [name, ""];
  if (isPlaceholder(value) || /^\s*"?\$[{(]/.test(written) || (isPath(setting) && holdsPlaceholder(value)))
    throw new Error(`variables and commands are not expanded. Write ${name} out`);
  if (value.includes("\ufffd")) throw new Error("it is not UTF-8 text. Save the file as UTF-8");
  const pasted = pastingFault(value);
  if (pasted) throw new Error(`${name} ${pasted}`);
  // A host starts the server in a folder of its own choosing.
  return [name, value.trim() && isPath(setting) ? resolve(folder, withHome(value.trim())) : value];
}

/** Every line is read or refused. A refusal names the line and never its value. */
export function readEnvFile(path: string): Environment {
  let text: string;
  try {
    text = legacyHookDecode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read the env file: ${messageOf(error)}`);
  }
  const values = new Map<string, string>();
  const problems: string[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    try {
      const [name, value] = assignmentIn(line.trim(), dirname(path));
      if ((values.get(name) || value) !== value) throw new Error("an earlier line gives this name another value");
      values.set(name, value);
    } catch (error) {
      problems.push(`line ${index + 1}: ${messageOf(error)}`);
    }
  }
  if (problems.length)
    throw new UsageError(`The env file ${path} cannot be used.\n${problems.slice(0, 10).join("\n")}`);
  return Object.fromEntries(values);
}
