import { visible } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";

export interface Finding {
  verdict: "ok" | "warn" | "FAIL";
  subject: string;
  detail: string;
  fix?: string;
}

export const ok = (subject: string, detail: string): Finding => ({ verdict: "ok", subject, detail });
export const warn = (subject: string, detail: string, fix: string): Finding => ({
  verdict: "warn",
  subject,
  detail,
  fix,
});
export const fail = (subject: string, detail: string, fix: string): Finding => ({
  verdict: "FAIL",
  subject,
  detail,
  fix,
});

/** For `catch`: gives back a foreseen failure, and throws anything else. */
export function foreseen(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}

export function linesOf({ verdict, subject, detail, fix }: Finding): string {
  const lines = [`${verdict.padEnd(5)} ${subject}: ${detail}`, ...(fix ? [`      Fix: ${fix}`] : [])];
  return lines.map((line) => `${visible(line)}\n`).join("");
}
