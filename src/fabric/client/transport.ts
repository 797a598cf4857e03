import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { abortable } from "../../util/abortable.ts";
import { Failure } from "../../util/failure.ts";
import { type Call, operationOf, toWire } from "../catalogue.ts";
import { type Found, HIDDEN, secretsIn } from "../secrets.ts";
import { type Endpoint, isSuccess, jsonOf, type Reply } from "./endpoint.ts";
import { FabricError, failureOf, NoAnswer } from "./errors.ts";
import { Throttle } from "./throttle.ts";
import type { AccessToken, Tokens } from "./tokens.ts";

const RETRIES = 3;
const FIRST_BACKOFF_MS = 250;
// Hosts give a call 60 seconds, so a longer wait is reported instead of taken.
const LONGEST_WAIT_MS = 20_000;

/** What a call sends that an error must not repeat. */
export function secretsOf(call: Call): Found {
  return secretsIn([toWire(call).path, call.body]);
}

function isRetryable(error: unknown): error is NoAnswer | FabricError {
  if (error instanceof NoAnswer) return error.worthRetrying;
  return error instanceof FabricError && [429, 500, 502, 503, 504].includes(error.status);
}

/** Fabric's own words are left out: they can repeat a secret that only the call's own reader knows to mask. */
function retryReason(error: NoAnswer | FabricError): string {
  if (error instanceof NoAnswer) return error.message;
  const what = error.status === 429 ? "limiting this account's requests" : "failing";
  return `Fabric was ${what} (HTTP ${error.status}), and retries used up the time.`;
}

/** The body of a successful reply. A page of HTML from a gateway must not pass for an empty answer. */
export function bodyOf(call: Call, reply: Reply): unknown {
  const body = jsonOf(reply);
  if (body !== undefined) return body;
  if (reply.status === 204) return {};
  const type = String(reply.headers["content-type"]);
  if (call.operation === "getLogoByUuid") return { contentType: type, note: "The image itself is not returned." };
  throw new Failure("fabric_unavailable", `Fabric's answer to ${call.operation} was not JSON.`, {
    next: "Try again shortly.",
  });
}

/** One account's requests to Fabric. Private to this folder: others hold a reader, a prober or a writer. */
export class Transport {
  readonly endpoint: Endpoint;
  readonly tokens: Tokens;
  readonly #throttle: Throttle;
  readonly #underWay = new Set<{ operation: string }>();
  #lastRetry: { at: number; reason: string } | undefined;

  constructor(endpoint: Endpoint, tokens: Tokens, concurrency: number) {
    this.endpoint = endpoint;
    this.tokens = tokens;
    this.#throttle = new Throttle(concurrency);
  }

  /** Sends a call once, with the given token. Only a missing answer throws. */
  async send(call: Call, token: AccessToken, signal?: AbortSignal, freshSocket?: boolean): Promise<Reply> {
    const request = toWire(call);
    const headers: Record<string, string> = {
      authorization: `Bearer ${token.value}`,
      "x-correlation-id": randomUUID(),
    };
    if (request.body !== undefined) {
      headers["content-type"] = operationOf(call.operation).jsonPatch
        ? "application/json-patch+json"
        : "application/json";
    }
    if (call.ifMatch) headers["if-match"] = call.ifMatch;
    const reply = await this.endpoint.send(request, { operation: call.operation, headers, signal, freshSocket });
    // A gateway's error can repeat the request's headers.
    return isSuccess(reply) ? reply : { ...reply, text: reply.text.replaceAll(token.value, HIDDEN) };
  }

  /** Calls `attempt` with a token, and once more with a new one after a 401, which means that nothing was done. */
  async authorised(attempt: (token: AccessToken) => Promise<Reply>): Promise<Reply> {
    const token = await this.tokens.get();
    const reply = await attempt(token);
    // Guard: a write is not retried, bar one replay after a 401.
    return reply.status === 401 && this.tokens.renewable ? attempt(await this.tokens.get(token)) : reply;
  }

  async once(call: Call, signal?: AbortSignal): Promise<Reply> {
    // Any number of requests can share one signal, which Node would report as a leak.
    if (signal) setMaxListeners(0, signal);
    const request = { operation: call.operation };
    this.#underWay.add(request);
    const sending = this.#throttle.run(() => this.authorised((token) => this.send(call, token, signal)), signal);
    // The queue and the token request are shared, so they do not end with this call's signal.
    const reply = await abortable(sending, signal).finally(() => this.#underWay.delete(request));
    if (!isSuccess(reply)) throw failureOf(call.operation, reply, secretsOf(call));
    this.#throttle.succeeded();
    return reply;
  }

  /** For calls that are safe to repeat: reads and dry runs. */
  async retrying(call: Call, signal?: AbortSignal): Promise<Reply> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.once(call, signal);
      } catch (error) {
        signal?.throwIfAborted();
        const retryAfterMs = error instanceof FabricError ? (error.retryAfterMs ?? 0) : 0;
        if (attempt === RETRIES || !isRetryable(error) || retryAfterMs > LONGEST_WAIT_MS) throw error;
        const wait = retryAfterMs + Math.random() * FIRST_BACKOFF_MS * 2 ** attempt;
        if (error instanceof FabricError && error.status === 429) this.#throttle.slowDown(wait);
        this.#lastRetry = { at: performance.now(), reason: retryReason(error) };
        await sleep(wait, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    }
  }

  /** What has kept this account's requests waiting since a time by `performance.now()`, if anything. */
  holdUpSince(since: number): string | undefined {
    if (this.#lastRetry && this.#lastRetry.at >= since) return this.#lastRetry.reason;
    const [oldest] = this.#underWay;
    const awaited = this.tokens.isRequesting ? "the token request" : oldest?.operation;
    return awaited && `Fabric had not finished answering ${awaited}.`;
  }
}

/** How the writer and the prober find an account's transport without anyone else being able to. */
export const transports = new WeakMap<object, Transport>();

export function transportOf(account: object): Transport {
  const transport = transports.get(account);
  if (!transport) throw new Error("Not a Fabric account.");
  return transport;
}
