import type { WholeAnswer } from "../../query/whole-answer.ts";
import { Failure, UsageError } from "../../util/failure.ts";
import type { FailureCode } from "../../util/failure-codes.ts";
import { type JsonRecord, listAt } from "../../util/json.ts";

/** A script acts on these, so nothing but a finding may end with 1. */
export const EXIT = { whole: 0, finding: 1, mistake: 2, partial: 3, failure: 4 };

/** The severities that each value of `--fail-on` counts. */
export const FAILING = new Map([
  ["critical", ["critical"]],
  ["warning", ["critical", "warning"]],
]);

const MISTAKES: FailureCode[] = [
  "ambiguous_name",
  "bad_setup",
  "invalid_arguments",
  "not_a_read",
  "refused_secret",
  "request_too_large",
  "unknown_operation",
];

export const statusOf = (error: unknown) =>
  error instanceof Failure && MISTAKES.includes(error.code) ? EXIT.mistake : EXIT.failure;

/** An answer that cannot have findings is refused, since a check of it could never fail. */
export function countFindings({ head, list }: WholeAnswer, severities: string[]): number {
  if (list?.field !== "findings" && !head.findings)
    throw new UsageError("--fail-on needs an answer with findings, such as fabric_check_health's. This one has none.");
  const findings = list?.field === "findings" ? [...list.rows()] : (listAt(head, "findings") as JsonRecord[]);
  return findings.filter(({ severity }) => severities.includes(String(severity))).length;
}
