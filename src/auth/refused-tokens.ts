import type { Log } from "../util/log.ts";
import { perMinute } from "./rate-limit.ts";

/** Why a bearer token was refused. Nothing in it is from the request. */
export interface TokenRefusal {
  reason:
    | "not_a_bearer_token"
    | "unknown_token"
    | "wrong_audience"
    | "token_expired"
    | "grant_revoked"
    | "grant_ended"
    | "user_not_allowed"
    | "credential_unreadable"
    | "credentials_refused";
  person?: string;
  client?: string;
  /** What the company's provider said, if it was the one that refused. */
  provider_error?: string;
}

const LINES_PER_MINUTE = 10;

/** Each reason and person has its own allowance, so that a stranger can neither fill the log nor hide other lines. */
export function refusalLogger(log: Log): (refusal: TokenRefusal) => Promise<void> {
  const [lines, notices] = [perMinute(LINES_PER_MINUTE), perMinute(1)];
  return async (refusal) => {
    const key = `${refusal.reason} ${refusal.person ?? ""}`;
    const quiet_seconds = await lines(key);
    if (!quiet_seconds) log.warn(refusal, "token refused");
    else if (!(await notices(key))) log.warn({ ...refusal, quiet_seconds }, "more tokens refused than are logged");
  };
}
