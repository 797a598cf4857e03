import { Failure } from "../../util/failure.ts";
import { at, numberAt, textAt } from "../../util/json.ts";
import { type Endpoint, isSuccess, jsonOf, type Reply } from "./endpoint.ts";
import { FabricError, Intercepted } from "./errors.ts";

export type Credentials = { clientId: string; clientSecret: string } | { token: string };

export interface AccessToken {
  value: string;
  /** The Equinix user that Equinix says it belongs to. A ready-made token names nobody. */
  userName?: string;
  renewAt: number;
  expiresAt: number;
}

const NEVER = Number.POSITIVE_INFINITY;
const OPERATION = "the token request";
// After a 429 no token is asked for, and so no call works. A Retry-After of hours must not stop the server for that long.
const RATE_LIMIT_PAUSE_MS = { usual: 60_000, longest: 5 * 60_000 };

const RENEWAL_RETRY_MS = 30_000;

const EQUINIX_ERROR_FIELDS = ["error_message", "error_domain", "errorMessage", "errorDomain"];

/** Whether a 4xx from the token endpoint is Equinix's verdict on the credentials, told by the shapes of its errors. */
function isEquinixRefusal(reply: Reply): boolean {
  if ([404, 407, 408].includes(reply.status)) return false;
  const [error] = [jsonOf(reply)].flat();
  return (
    EQUINIX_ERROR_FIELDS.some((field) => textAt(error, field)) ||
    at(error, "error") === "invalid_client" ||
    (reply.status === 401 && textAt(error, "fault", "faultstring") !== undefined)
  );
}

export class Tokens {
  readonly #endpoint: Endpoint;
  readonly #credentials: Credentials;
  #current: AccessToken | undefined;
  #pending: Promise<AccessToken> | undefined;
  #refusal: { error: FabricError; until: number } | undefined;

  constructor(endpoint: Endpoint, credentials: Credentials) {
    this.#endpoint = endpoint;
    this.#credentials = credentials;
  }

  get renewable(): boolean {
    return "clientId" in this.#credentials;
  }

  get refused(): boolean {
    return this.#refusal?.error.code === "credentials_refused";
  }

  get isRequesting(): boolean {
    return this.#pending !== undefined;
  }

  /** Callers share one token request. Passing the token that got a 401 asks for a newer one. */
  async get(rejected?: AccessToken): Promise<AccessToken> {
    if (this.#current === rejected) this.#current = undefined;
    const held = this.#current;
    if (held && Date.now() < held.renewAt) return held;
    // Renewal starts early, so other callers go on with this token, and a failed renewal is tried again later.
    if (held) held.renewAt = Math.min(held.expiresAt, Date.now() + RENEWAL_RETRY_MS);
    this.#pending ??= this.#renew().finally(() => {
      this.#pending = undefined;
    });
    return this.#pending;
  }

  async #renew(): Promise<AccessToken> {
    try {
      this.#current = await this.#request();
    } catch (error) {
      if (this.refused) this.#current = undefined;
      if (!this.#current || Date.now() >= this.#current.expiresAt) throw error;
    }
    return this.#current;
  }

  async #request(): Promise<AccessToken> {
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.error;
    if ("token" in this.#credentials) return { value: this.#credentials.token, renewAt: NEVER, expiresAt: NEVER };
    const { clientId, clientSecret } = this.#credentials;
    const body = JSON.stringify({ grant_type: "client_credentials", client_id: clientId, client_secret: clientSecret });
    const reply = await this.#endpoint.send(
      { method: "POST", path: "/oauth2/v1/token", body },
      { operation: OPERATION, headers: { "content-type": "application/json" } },
    );

    if (!isSuccess(reply)) {
      const refused = reply.status >= 400 && reply.status < 500 && reply.status !== 429;
      if (refused && !isEquinixRefusal(reply)) throw new Intercepted(OPERATION, reply);
      const sent = { secrets: new Set([clientSecret]), tokens: new Set<string>() };
      const error = new FabricError(OPERATION, reply, sent, refused ? "credentials_refused" : undefined);
      // Five failures in a row lock the Equinix user, so refused credentials are never sent again.
      if (refused) this.#refusal = { error, until: NEVER };
      if (reply.status === 429) {
        const { usual, longest } = RATE_LIMIT_PAUSE_MS;
        this.#refusal = { error, until: Date.now() + Math.min(error.retryAfterMs ?? usual, longest) };
      }
      throw error;
    }
    const answer = jsonOf(reply);
    const value = textAt(answer, "access_token");
    if (!value) throw new Failure("fabric_unavailable", "The token endpoint's answer held no access token.");
    const lifetimeMs = (numberAt(answer, "token_timeout") ?? 3600) * 1000;
    const expiresAt = Date.now() + lifetimeMs;
    return { value, userName: textAt(answer, "user_name"), renewAt: expiresAt - lifetimeMs / 10, expiresAt };
  }
}
