import { Failure } from "../../util/failure.ts";

export interface CheckResult {
  verdict: "ok" | "warn" | "FAIL";
  subject: string;
  detail: string;
  fix?: string;
}

export const ok = (subject: string, detail: string): CheckResult => ({ verdict: "ok", subject, detail });
const problem =
  (verdict: "warn" | "FAIL") =>
  (subject: string, detail: string, fix: string): CheckResult => ({ verdict, subject, detail, fix });
export const warn = problem("warn");
export const fail = problem("FAIL");

/** For `catch`: gives back a `Failure`, and throws anything else. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}
