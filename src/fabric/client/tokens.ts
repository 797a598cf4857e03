import { Failure } from "../../util/failure.ts";
import { at, numberAt, textAt } from "../../util/json.ts";
import { personIn } from "../id-token.ts";
import { type Endpoint, isSuccess, jsonOf, type Reply } from "./endpoint.ts";
import { FabricError, Intercepted } from "./errors.ts";
import type { TokenService } from "./token-service.ts";

export interface ApiApplication {
  clientId: string;
  clientSecret: string;
}

interface Exchange {
  tokenService: TokenService;
  /** One id token, or a way to get a fresh one, which throws `credentials_refused` once there will be no more. */
  idToken: string | (() => Promise<string>);
}

export type Credentials = ApiApplication | Exchange | { token: string };

export interface AccessToken {
  value: string;
  /** The Equinix user that it belongs to, or whom the exchanged id token names. A ready-made token names nobody. */
  userName?: string;
  renewAt: number;
  expiresAt: number;
}

const NEVER = Number.POSITIVE_INFINITY;
const OPERATION = "the token request";
// After a 429 no token is asked for, and so no call works. A Retry-After of hours must not stop the server for that long.
const RATE_LIMIT_PAUSE_MS = { usual: 60_000, longest: 5 * 60_000 };

const RENEWAL_RETRY_MS = 30_000;
// Without a pause, every read of a scan would ask the company's provider for an id token of its own.
const FAILED_EXCHANGE_PAUSE_MS = 10_000;
// Asking for an id token is how we learn that a person was disabled, so it is done at least this often.
const LONGEST_EXCHANGE_MS = 3_600_000;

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
  #refusal: { error: Failure; until: number } | undefined;

  constructor(endpoint: Endpoint, credentials: Credentials) {
    this.#endpoint = endpoint;
    this.#credentials = credentials;
  }

  get renewable(): boolean {
    return !("token" in this.#credentials);
  }

  get isFromEndpoint(): boolean {
    return "clientId" in this.#credentials;
  }

  /** Why the credentials will never work again, once that is known. */
  get refusal(): Failure | undefined {
    return this.#refusal?.error.code === "credentials_refused" ? this.#refusal.error : undefined;
  }

  get isRequesting(): boolean {
    return this.#pending !== undefined;
  }

  get isDue(): boolean {
    return !this.#current || Date.now() >= this.#current.renewAt;
  }

  /** Unlike `get`, this does not go on with the old token while a renewal is under way. */
  async renewIfDue(): Promise<void> {
    await (this.#pending ?? this.get());
  }

  /** Callers share one token request. Passing the token that got a 401 asks for a newer one. */
  async get(rejected?: AccessToken): Promise<AccessToken> {
    if (this.#current === rejected) this.#current = undefined;
    const held = this.#current;
    if (held && Date.now() < held.renewAt) return held;
    // Renewal starts early, so other callers go on with this token, and a failed renewal is tried again later.
    if (held) held.renewAt = Math.min(held.expiresAt, Date.now() + RENEWAL_RETRY_MS);
    return this.#sharedRenewal();
  }

  /** Like `get(rejected)`, but does not settle for a token that another call got meanwhile, which may have ended too. */
  getNew(rejected: AccessToken): Promise<AccessToken> {
    if (this.#current === rejected) this.#current = undefined;
    return this.#sharedRenewal();
  }

  #sharedRenewal(): Promise<AccessToken> {
    this.#pending ??= this.#renew().finally(() => {
      this.#pending = undefined;
    });
    return this.#pending;
  }

  async #renew(): Promise<AccessToken> {
    try {
      this.#current = await this.#request();
    } catch (error) {
      if (this.refusal) this.#current = undefined;
      if (!this.#current || Date.now() >= this.#current.expiresAt) throw error;
    }
    return this.#current;
  }

  async #request(): Promise<AccessToken> {
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.error;
    if ("token" in this.#credentials) return { value: this.#credentials.token, renewAt: NEVER, expiresAt: NEVER };
    return "idToken" in this.#credentials ? this.#exchange(this.#credentials) : this.#requestAs(this.#credentials);
  }

  async #exchange({ tokenService, idToken: source }: Exchange): Promise<AccessToken> {
    const isFixed = typeof source === "string";
    try {
      const idToken = isFixed ? source : await source();
      const askedAt = Date.now();
      const { value, lifetimeMs } = await tokenService.exchange(idToken);
      // A fixed id token has often expired by then, so renewing early would only end the access early.
      const renewInMs = isFixed ? lifetimeMs : Math.min(lifetimeMs * 0.9, LONGEST_EXCHANGE_MS);
      return { value, userName: personIn(idToken), renewAt: askedAt + renewInMs, expiresAt: askedAt + lifetimeMs };
    } catch (caught) {
      if (!(caught instanceof Failure)) throw caught;
      const next = `An id token lasts only a short time: get a new one, and restart the server. ${caught.next}`;
      const isSpent = isFixed && caught.code === "exchange_refused";
      const error = isSpent ? new Failure("credentials_refused", caught.message, { next }) : caught;
      const until = error.code === "credentials_refused" ? NEVER : Date.now() + FAILED_EXCHANGE_PAUSE_MS;
      this.#refusal = { error, until };
      throw error;
    }
  }

  async #requestAs({ clientId, clientSecret }: ApiApplication): Promise<AccessToken> {
    const body = JSON.stringify({ grant_type: "client_credentials", client_id: clientId, client_secret: clientSecret });
    // The token's life may begin as soon as the request arrives, however long the answer then takes.
    const askedAt = Date.now();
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
    const expiresAt = askedAt + lifetimeMs;
    return { value, userName: textAt(answer, "user_name"), renewAt: expiresAt - lifetimeMs / 10, expiresAt };
  }
}
