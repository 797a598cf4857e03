import type { FailureCode } from "./failure-codes.ts";
import type { JsonRecord } from "./json.ts";

interface FailureOptions {
  /** What the caller should do about it. */
  next?: string;
  /** Further fields for the error result. They must hold no secret. */
  details?: JsonRecord;
  cause?: unknown;
}

/** A failure that was foreseen, whose message is fit to show. Anything else thrown is a fault of ours. */
export class Failure extends Error {
  readonly code: FailureCode;
  readonly next: string | undefined;
  readonly details: JsonRecord;

  constructor(code: FailureCode, message: string, { next, details = {}, cause }: FailureOptions = {}) {
    super(message, { cause });
    this.code = code;
    this.next = next;
    this.details = details;
  }
}

/** A mistake in how the program was started or set up: exit status 2. */
export class UsageError extends Failure {
  constructor(message: string) {
    super("bad_setup", message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
