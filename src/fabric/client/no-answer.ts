import { Failure, messageOf } from "../../util/failure.ts";
import { at, textAt } from "../../util/json.ts";

interface Diagnosis {
  what: string;
  next: string;
  /** Somebody has to change a setting, so a retry would only fail again, or lock the proxy's user. */
  lasting?: boolean;
}

const TRY_AGAIN = "Try again. If it lasts, check the network and, behind a proxy, HTTPS_PROXY.";
const CHECK_ROUTE = "Check the network and EQUINIX_API_ENDPOINT. Behind a proxy, check that HTTPS_PROXY names it.";

// By the code that Node or undici gives the error. The first match counts.
const DIAGNOSES: [RegExp, Diagnosis][] = [
  [/^(ENOTFOUND|EAI_)/, { what: "the host name was not found", next: CHECK_ROUTE }],
  [/^ECONNREFUSED/, { what: "the connection was refused", next: CHECK_ROUTE }],
  [/^E(HOST|NET)(UNREACH|DOWN)/, { what: "there is no route to the host", next: CHECK_ROUTE }],
  [/^UND_ERR_PRX_CONN/, { what: "the proxy closed the connection", next: CHECK_ROUTE }],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)/, { what: "the connection was cut", next: TRY_AGAIN }],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID)/,
    {
      what: "the TLS certificate has expired or is not yet valid",
      next: "Check this machine's clock. If it is right, tell whoever runs the proxy or the network.",
      lasting: true,
    },
  ],
  [
    /ALTNAME|^UND_ERR_PRX_TLS/,
    { what: "the TLS certificate is for another host name", next: CHECK_ROUTE, lasting: true },
  ],
  [
    /CERT|^UNABLE_TO_VERIFY|^INVALID_(CA|PURPOSE)/,
    {
      what: "the TLS certificate is not signed by an authority that is trusted here",
      next: "If a proxy inspects TLS on this network, name its CA file in NODE_EXTRA_CA_CERTS and restart the server.",
      lasting: true,
    },
  ],
  [
    /^(EPROTO|ERR_SSL_)/,
    {
      what: "the TLS handshake failed",
      next: "Check EQUINIX_API_ENDPOINT and HTTPS_PROXY. The address of most proxies starts with http://, not https://.",
    },
  ],
];

function tunnelRefusal(status: number, peer: string): Diagnosis {
  if (status === 407) {
    return {
      what: "the proxy wants a user name and password, or refused those it was given (HTTP 407)",
      next: "Set HTTPS_PROXY to http://user:password@host:port and restart the server. Only Basic authentication is sent, not NTLM or Kerberos.",
      lasting: true,
    };
  }
  if (status >= 500) return { what: `the proxy could not connect to ${peer} (HTTP ${status})`, next: TRY_AGAIN };
  return {
    what: `the proxy refused to connect to ${peer} (HTTP ${status})`,
    next: "Ask whoever runs the proxy to allow the Equinix API's host, or name that host in NO_PROXY.",
    lasting: true,
  };
}

function diagnose(cause: unknown, peer = "Equinix"): Diagnosis {
  // undici gives the status of a refused CONNECT in its message alone.
  const tunnelStatus = /^Proxy response \((\d+)\)/.exec(messageOf(cause))?.[1];
  if (tunnelStatus) return tunnelRefusal(Number(tunnelStatus), peer);
  const code = textAt(cause, "code") ?? "";
  return DIAGNOSES.find(([codes]) => codes.test(code))?.[1] ?? { what: messageOf(cause), next: TRY_AGAIN };
}

const isTimeout = (cause: unknown) =>
  at(cause, "name") === "TimeoutError" || /TIMEOUT|ETIMEDOUT/.test(textAt(cause, "code") ?? "");

/** fetch wraps the reason in errors of its own, which say only that it failed. */
export function innermostCause(error: unknown): unknown {
  const cause = at(error, "cause");
  return cause ? innermostCause(cause) : error;
}

/** Why `peer` gave no answer to a `fetch`, in plain words. */
export function whyUnanswered(error: unknown, peer: string): string {
  const cause = innermostCause(error);
  return isTimeout(cause) ? "timed out" : diagnose(cause, peer).what;
}

/** No whole answer came. */
export class NoAnswer extends Failure {
  /** False if it failed while connecting, in which case nothing of the request left this machine. */
  readonly started: boolean;
  readonly worthRetrying: boolean;
  /** In plain words, such as "the connection was cut". */
  readonly reason: string;

  constructor(operation: string, cause: unknown, started: boolean) {
    const timedOut = isTimeout(cause);
    const timeout: Diagnosis = { what: "timed out", next: started ? TRY_AGAIN : CHECK_ROUTE };
    const { what, next, lasting } = timedOut ? timeout : diagnose(cause);
    const message = started
      ? `Fabric did not answer ${operation} (${what}).`
      : `Could not connect to Fabric, so ${operation} was not sent: ${what}.`;
    super("fabric_unreachable", message, { next, cause });
    this.started = started;
    this.reason = what;
    this.worthRetrying = !timedOut && !lasting;
  }
}
