import { asSentence } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { isRecord, type JsonRecord, listAt, textAt } from "../../util/json.ts";
import { type Found, scrubbed } from "../secrets.ts";
import { jsonOf, type Reply, retryAfterMs } from "./endpoint.ts";

export { NoAnswer } from "./no-answer.ts";

// Fabric answers some look-ups of an unknown id with 400.
const NOT_FOUND_CODES = new Set(["EQ-3142519", "EQ-3034016", "EQ-3045811", "EQ-3041120"]);

const ADVICE = {
  not_found:
    "Check the id with fabric_search. Fabric gives the same answer for a resource that the account may not see.",
  forbidden_by_account:
    "The Equinix account's roles or entitlements refused this, not this server. Check its roles and projects in the Equinix portal.",
  credentials_refused: "Check the Equinix API credentials, then restart the server or sign in again.",
  token_rejected:
    "Try again. If it lasts, check in the Equinix portal that the user may use Fabric, and check EQUINIX_API_ENDPOINT.",
  rate_limited: "Wait, for retry_after_seconds if that is given, then try again.",
  fabric_refused: "Correct the request as Fabric's errors say.",
  fabric_unavailable: "Try again shortly.",
};
type FabricErrorCode = keyof typeof ADVICE;

/** Fabric, its gateway and the token endpoint each have their own shape of error. */
function readError(error: JsonRecord) {
  const first = (...names: string[]) => names.map((name) => textAt(error, name)).find(Boolean);
  const fields = listAt(error, "additionalInfo")
    .slice(0, 10)
    .map((info) => ({ property: textAt(info, "property"), reason: textAt(info, "reason") }));
  return {
    code: first("errorCode", "error_code", "error") ?? textAt(error, "fault", "detail", "errorcode"),
    message: first("errorMessage", "error_message", "error_description") ?? textAt(error, "fault", "faultstring"),
    details: first("details", "developerMessage", "developer_message"),
    fields: fields.length ? fields : undefined,
    correlation_id: first("correlationId"),
  };
}

/** One of the `fabric_errors` in a failure's details. */
export type FabricComplaint = ReturnType<typeof readError>;

function codeFor(status: number, fabricCodes: (string | undefined)[]): FabricErrorCode {
  if (status === 401) return "credentials_refused";
  if (status === 403) return "forbidden_by_account";
  if (status === 429) return "rate_limited";
  if (status >= 500 || status < 400) return "fabric_unavailable";
  return status === 404 || fabricCodes.some((code) => NOT_FOUND_CODES.has(code ?? "")) ? "not_found" : "fabric_refused";
}

/** Fabric answered, and the answer was not a success. */
export class FabricError extends Failure {
  readonly status: number;
  readonly retryAfterMs: number | undefined;
  readonly fabricCodes: (string | undefined)[];

  constructor(operation: string, reply: Reply, sent: Found, code?: FabricErrorCode) {
    const errors = scrubbed([jsonOf(reply)].flat().filter(isRecord).slice(0, 10).map(readError), sent);
    const fabricCodes = errors.map((error) => error.code);
    const ours = code ?? codeFor(reply.status, fabricCodes);
    const wait = retryAfterMs(reply);
    const said = errors[0]?.message ? `: ${asSentence(errors[0].message)}` : ".";
    const aside = ours === "token_rejected" ? " Equinix accepted the credentials, and the token was a new one." : "";
    super(ours, `Fabric answered ${operation} with HTTP ${reply.status}${said}${aside}`, {
      next: ADVICE[ours],
      details: {
        http_status: reply.status,
        fabric_errors: errors.length ? errors : undefined,
        retry_after_seconds: wait === undefined ? undefined : Math.ceil(wait / 1000),
      },
    });
    this.status = reply.status;
    this.retryAfterMs = wait;
    this.fabricCodes = fabricCodes;
  }
}

/** A proxy, firewall or gateway answered in Equinix's place, which says nothing about the account or the resource. */
export class Intercepted extends Failure {
  constructor(operation: string, { status }: Reply) {
    super(
      "fabric_unavailable",
      `A proxy or gateway answered ${operation} with HTTP ${status}. Equinix itself refused nothing.`,
      {
        next: "Try again shortly. If it lasts, check EQUINIX_API_ENDPOINT, and ask whoever runs the proxy or firewall.",
        details: { http_status: status },
      },
    );
  }
}

/** Fabric has told the account to wait, so a request was not sent. */
export class Paused extends Failure {
  readonly leftMs: number;

  constructor(status: number, leftMs: number) {
    const seconds = Math.ceil(leftMs / 1000);
    const message = `Fabric has told this account to wait (HTTP ${status}), so nothing is sent for another ${seconds} s.`;
    super(codeFor(status, []), message, {
      next: `Try again in ${seconds} s.`,
      details: { retry_after_seconds: seconds },
    });
    this.leftMs = leftMs;
  }
}

/** A successful reply that is not JSON: it was cut short, or is a gateway's page. */
export class Unreadable extends Failure {
  constructor(operation: string) {
    super("fabric_unavailable", `Fabric's answer to ${operation} was not JSON.`, { next: ADVICE.fabric_unavailable });
  }
}

/**
 * The failure for a reply to a Fabric call that was not a success. With `renewable` tokens, a 401 is no verdict on the
 * credentials, as Equinix has just given a token for them.
 */
export function failureOf(operation: string, reply: Reply, sent: Found, renewable: boolean): Failure {
  // Equinix's errors are JSON. A gateway's page with these statuses must not be read as a bad token, role or id.
  const isPage = reply.text.trim() !== "" && jsonOf(reply) === undefined;
  const intercepted = [407, 408].includes(reply.status) || (isPage && [401, 403, 404].includes(reply.status));
  if (intercepted) return new Intercepted(operation, reply);
  return new FabricError(operation, reply, sent, reply.status === 401 && renewable ? "token_rejected" : undefined);
}

/** Every other read would fail in the same way, so this ends a call where other failures leave a gap in its answer. */
export const isUnauthenticated = ({ code }: Failure) => code === "credentials_refused" || code === "token_rejected";

export const isNotFound = (error: unknown) => error instanceof Failure && error.code === "not_found";
export const isForbidden = (error: unknown) => error instanceof Failure && error.code === "forbidden_by_account";

/** For a look-up that only informs: `undefined` if Fabric does not answer it. */
export function ifReadable<T>(lookUp: Promise<T>): Promise<T | undefined> {
  return lookUp.catch((error) => {
    if (error instanceof Failure) return undefined;
    throw error;
  });
}
