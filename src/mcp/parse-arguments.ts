import { Failure } from "../util/failure.ts";
import { at, type JsonRecord, listAt } from "../util/json.ts";
import { invalid, problemsOf } from "../util/validation-problems.ts";
import { nestsDeeperThan } from "../util/walk-json.ts";
import type { Tool } from "./tool.ts";

export const LARGEST_REQUEST_BYTES = 1024 * 1024;
const DEEPEST_NESTING = 32;

function parsedOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Some hosts send a number, a flag or a list as text. This restores the type of a top-level argument only. */
function coerced(value: unknown, schema: unknown): unknown {
  const options = [schema, ...listAt(schema, "anyOf")];
  const takes = (type: string) =>
    options.some((option) => at(option, "type") === type || listAt(option, "type").includes(type));
  // Digit strings such as project ids arrive as numbers. Past the safe range the digits are already lost.
  if (Number.isSafeInteger(value) && takes("string") && !takes("integer") && !takes("number")) return String(value);
  if (typeof value !== "string") return value;

  const choices = options.flatMap((option) => listAt(option, "enum"));
  const choice = choices.find((known) => String(known).toLowerCase() === value.toLowerCase());
  if (choice !== undefined) return choice;
  if ((takes("object") && /^\s*\{/.test(value)) || (takes("array") && /^\s*\[/.test(value))) return parsedOr(value);
  if (takes("string")) return value;
  if (takes("array")) return [value];
  if ((takes("integer") || takes("number")) && String(Number(value)) === value) return Number(value);
  return takes("boolean") && /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
}

function tooLarge(message: string): Failure {
  return new Failure("request_too_large", message, { next: "Send a smaller request." });
}

/** The checked arguments of a call, or a failure that lists every problem with them. */
export function parseArguments(tool: Tool, published: unknown, given: JsonRecord): JsonRecord {
  const present = Object.entries(given).filter(([, value]) => value !== null && value !== "");
  const values = Object.fromEntries(
    present.map(([name, value]) => [name, coerced(value, at(published, "properties", name))]),
  );
  if (nestsDeeperThan(values, DEEPEST_NESTING))
    throw tooLarge(`The arguments nest deeper than ${DEEPEST_NESTING} levels.`);
  const text = JSON.stringify(values);
  if (Buffer.byteLength(text) > LARGEST_REQUEST_BYTES) throw tooLarge("The arguments are larger than 1 MiB.");
  // Such an object throws wherever it is turned into text. Inside a string the quotes would be escaped.
  if (/[{,]"toString":/.test(text))
    throw new Failure("invalid_arguments", "No field can be named toString.", { next: "Leave it out." });

  const parsed = tool.input.safeParse(values);
  if (parsed.success) return parsed.data;
  const problems = problemsOf(parsed.error, tool.input, values);
  throw invalid("invalid_arguments", `The call to ${tool.name}`, problems, "Correct the arguments and call again.");
}
