import { setTimeout as sleep } from "node:timers/promises";
import { capped } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { numberAt, textAt } from "../../util/json.ts";
import { HIDDEN } from "../secrets.ts";
import type { CompanyNetwork } from "./dispatcher.ts";
import { Endpoint, isSuccess, jsonOf, type Reply } from "./endpoint.ts";
import { NoAnswer } from "./no-answer.ts";

// Equinix's Terraform provider repeats an exchange that gets a 409, five times in all.
const ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 100;
const WORTH_REPEATING = [409, 500, 502, 503, 504];

function unavailable(reason: string, cause?: unknown): Failure {
  return new Failure("token_service_unavailable", `Equinix's token service gave no token: ${reason}.`, {
    next: "Try again shortly. If it lasts, the operator should check EQUINIX_STS_ENDPOINT and, behind a proxy, HTTPS_PROXY.",
    cause,
  });
}

function failureOf(reply: Reply, idToken: string): Failure {
  const [error, description] = ["error", "error_description"].map((field) => textAt(jsonOf(reply), field));
  // Only OAuth's own error is a verdict on the id token. Any other answer can come from a proxy or gateway.
  if (!error || ![400, 401, 403].includes(reply.status)) return unavailable(`the answer was HTTP ${reply.status}`);
  const said = capped((description ? `${description} (${error})` : error).replaceAll(idToken, HIDDEN), 300);
  return new Failure("exchange_refused", `Equinix's token service refused the id token: ${said}.`, {
    next: "Your Equinix administrator should check that Equinix trusts the token's issuer and audience, that its subject has roles, and EQUINIX_TOKEN_EXCHANGE_SCOPE.",
  });
}

/** Equinix's token service, which gives a Fabric token for an OpenID id token (RFC 8693). */
export class TokenService {
  readonly url: string;
  readonly #scope: string;
  readonly #endpoint: Endpoint;

  constructor(url: string, scope: string, timeoutMs: number, network?: CompanyNetwork) {
    this.url = url;
    this.#scope = scope;
    this.#endpoint = new Endpoint(url, timeoutMs, network);
  }

  async exchange(idToken: string): Promise<{ value: string; lifetimeMs: number }> {
    let reply = await this.#post(idToken);
    for (let attempt = 1; attempt < ATTEMPTS && WORTH_REPEATING.includes(reply.status); attempt++) {
      await sleep(FIRST_BACKOFF_MS * 2 ** (attempt - 1));
      reply = await this.#post(idToken);
    }
    if (!isSuccess(reply)) throw failureOf(reply, idToken);
    const answer = jsonOf(reply);
    const value = textAt(answer, "access_token");
    if (!value) throw unavailable("its answer held none");
    return { value, lifetimeMs: (numberAt(answer, "expires_in") ?? 3600) * 1000 };
  }

  close(): Promise<void> {
    return this.#endpoint.close();
  }

  #post(idToken: string): Promise<Reply> {
    const form = new URLSearchParams({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      subject_token_type: "urn:ietf:params:oauth:token-type:id_token",
      subject_token: idToken,
      scope: this.#scope,
    });
    const request = { method: "POST", path: new URL(this.url).pathname, body: form.toString() } as const;
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    return this.#endpoint.send(request, { operation: "the token exchange", headers }).catch((error) => {
      throw error instanceof NoAnswer ? unavailable(error.reason, error) : error;
    });
  }
}
