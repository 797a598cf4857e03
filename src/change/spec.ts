import * as z from "zod";
import { HIDDEN } from "../fabric/secrets.ts";
import { hasHiddenCharacter } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { pathText } from "../util/paths.ts";
import { invalid, problemsOf } from "../util/validation-problems.ts";
import { leavesOf } from "../util/walk-json.ts";

export const KEPT = "<kept>";
// A person has to be able to read all of it.
const LARGEST_SPEC_BYTES = 64_000;
const LONGEST_TEXT = 2000;
const CLOUD_KEY_NAME = /^(aws_?)?(secret_?)?(access|secret)_?key(_?id)?$|^aws_?keys$/i;
const AWS_KEY_ID = /\b(AKIA|ASIA)[A-Z0-9]{16}\b/;

export function cloudKeysRefused(): Failure {
  return new Failure(
    "cloud_keys_refused",
    "Cloud account keys are never accepted: they would pass through the model and this server.",
    {
      next:
        "Accept the connection on the cloud side: in the AWS console under Direct Connect, Connections, or with " +
        "`aws directconnect confirm-connection`. If a real key was pasted into this conversation, rotate it.",
    },
  );
}

function textProblem(value: string): string | undefined {
  if (value.trim() === "") return "must not be empty; leave an optional field out instead";
  if (value.length > LONGEST_TEXT) return `is longer than ${LONGEST_TEXT} characters`;
  if (hasHiddenCharacter(value)) return "holds a control or invisible character";
  if (value.includes(HIDDEN) || value.includes(KEPT)) return "is a mask from an earlier result; give the real value";
  return undefined;
}

export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) => (child === null ? [] : [[key, withoutNulls(child)]])),
  );
}

function leafProblems(given: unknown): string[] {
  return [...leavesOf(given)].flatMap(([path, value]) => {
    const isKey =
      typeof value === "string" && (AWS_KEY_ID.test(value) || (path.at(-1) === "key" && CLOUD_KEY_NAME.test(value)));
    if (isKey || path.some((step) => CLOUD_KEY_NAME.test(String(step)))) throw cloudKeysRefused();
    if (path.some((step) => step === "__proto__" || hasHiddenCharacter(String(step))))
      return `${pathText(path)}: is not a usable field name`;
    const problem = typeof value === "string" ? textProblem(value) : undefined;
    return problem ? `${pathText(path)}: ${problem}` : [];
  });
}

/** The spec as typed, or every problem with it. Nothing is coerced, and only a `null` optional is dropped. */
export function checkSpec<Spec extends JsonRecord>(
  schema: z.ZodType<Spec>,
  given: unknown,
): { spec?: Spec; problems: string[] } {
  if (JSON.stringify(given).length > LARGEST_SPEC_BYTES)
    return { problems: [`The spec is larger than ${LARGEST_SPEC_BYTES} bytes.`] };
  const present = withoutNulls(given);
  const parsed = schema.safeParse(present);
  // An unknown field is refused even when it is null.
  const unknown = schema.safeParse(given).error?.issues.filter((issue) => issue.code === "unrecognized_keys") ?? [];
  const others = parsed.error?.issues.filter((issue) => issue.code !== "unrecognized_keys") ?? [];
  const problems = [...problemsOf(new z.ZodError([...unknown, ...others]), schema, present), ...leafProblems(given)];
  return { spec: problems.length ? undefined : parsed.data, problems };
}

export function invalidSpec(changeType: string, problems: string[]): Failure {
  const next = `Correct the spec and propose again. fabric_describe with topic ${changeType} gives its fields and an example.`;
  return invalid("invalid_spec", `The ${changeType} spec`, problems, next);
}

export function parseSpec<Spec extends JsonRecord>(changeType: string, schema: z.ZodType<Spec>, given: unknown): Spec {
  const { spec, problems } = checkSpec(schema, given);
  if (!spec) throw invalidSpec(changeType, problems);
  return spec;
}
