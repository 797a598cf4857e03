import type * as z from "zod";
import { didYouMean } from "./did-you-mean.ts";
import { quoted } from "./escape.ts";
import { Failure } from "./failure.ts";
import type { FailureCode } from "./failure-codes.ts";
import { at } from "./json.ts";
import { pathText } from "./paths.ts";

const MOST_PROBLEMS = 30;

/** The field names that a schema allows at a path, for suggestions. */
function fieldsAt(schema: unknown, path: readonly PropertyKey[]): string[] {
  const definition = at(schema, "_zod", "def");
  const wrapped = ["innerType", "in", "out"].flatMap((name) => at(definition, name) ?? []);
  if (wrapped.length) return wrapped.flatMap((inner) => fieldsAt(inner, path));
  const [step, ...rest] = path;
  if (step === undefined || !definition) return Object.keys(at(definition, "shape") ?? {});
  return fieldsAt(at(definition, "element") ?? at(definition, "shape", String(step)), rest);
}

/** A union's own message names nothing. If the value is of the type of just one member, that member's issues stand for it. */
function unfolded(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union" || issue.message !== "Invalid input") return [issue];
  const [member, rival] = issue.errors.filter(
    (issues) => !issues.some(({ code, path }) => code === "invalid_type" && path.length === 0),
  );
  return member && !rival
    ? member.flatMap((inner) => unfolded({ ...inner, path: [...issue.path, ...inner.path] }))
    : [issue];
}

/** One sentence for each thing wrong with an input. Values are left out, since they can be secrets. */
export function problemsOf(error: z.ZodError, schema: z.ZodType, input: unknown): string[] {
  return error.issues.flatMap(unfolded).flatMap((issue) => {
    if (issue.code === "unrecognized_keys") {
      const known = fieldsAt(schema, issue.path);
      const place = issue.path.length ? ` in ${pathText(issue.path)}` : "";
      return issue.keys
        .slice(0, MOST_PROBLEMS)
        .map((key) => `${quoted(key)} is unknown${place}.${didYouMean(key, known)}`);
    }
    const missing = issue.code !== "custom" && at(input, ...issue.path.map(String)) === undefined;
    const message = missing ? "required" : issue.message;
    return issue.path.length ? `${pathText(issue.path)}: ${message}` : message;
  });
}

export function invalid(code: FailureCode, what: string, problems: string[], next: string): Failure {
  const count = problems.length === 1 ? "a problem" : `${problems.length} problems`;
  return new Failure(code, `${what} has ${count}.`, { next, details: { problems: problems.slice(0, MOST_PROBLEMS) } });
}
