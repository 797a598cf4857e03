import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { abortable } from "../../util/abortable.ts";
import type { Failure } from "../../util/failure.ts";
import { type Call, operationOf, toWire } from "../catalogue.ts";
import { type Found, HIDDEN, secretsIn } from "../secrets.ts";
import { type Endpoint, isSuccess, jsonOf, type Reply } from "./endpoint.ts";
import { FabricError, failureOf, NoAnswer, Unreadable } from "./errors.ts";
import { asksToWait, Throttle, type Turn } from "./throttle.ts";
import type { AccessToken, Tokens } from "./tokens.ts";

const RETRIES = 3;
const FIRST_BACKOFF_MS = 250;
// Hosts give a call 60 seconds, so a longer wait is reported instead of taken.
const LONGEST_WAIT_MS = 20_000;
// A request that is refused this often is refused for what it is, and must not go on pausing the others.
const MOST_REFUSALS = 20;

/** What a call sends that an error must not repeat. */
function secretsOf(call: Call): Found {
  return secretsIn([toWire(call).path, call.body]);
}

function isRetryable(error: unknown): error is NoAnswer | Unreadable | FabricError {
  if (error instanceof NoAnswer) return error.worthRetrying;
  if (!(error instanceof FabricError)) return error instanceof Unreadable;
  // A slow request can outlive the token of its replay too.
  if (error.code === "token_rejected") return true;
  // The throttle has already dealt with a reply that asks the account to wait.
  return [500, 502, 504].includes(error.status) || (error.status === 503 && error.retryAfterMs === undefined);
}

function reasonFor(status: number): string {
  const what = status === 429 ? "limiting this account's requests" : "failing";
  return `Fabric was ${what} (HTTP ${status}), and retries used up the time.`;
}

/** Fabric's own words are left out: they can repeat a secret that only the call's own reader knows to mask. */
function retryReason(error: NoAnswer | Unreadable | FabricError): string {
  return error instanceof FabricError ? reasonFor(error.status) : error.message;
}

function turnFor({ operation }: Call, signal: AbortSignal | undefined, patient = false): Turn {
  const giveUpAt = patient ? Number.POSITIVE_INFINITY : performance.now() + LONGEST_WAIT_MS;
  return { lane: operation === "searchPrices" ? "prices" : "others", signal, giveUpAt };
}

/** The body of a successful reply. A page of HTML from a gateway must not pass for an empty answer. */
export function bodyOf(call: Call, reply: Reply): unknown {
  const body = jsonOf(reply);
  if (body !== undefined) return body;
  if (reply.status === 204) return {};
  const type = String(reply.headers["content-type"]);
  if (call.operation === "getLogoByUuid") return { contentType: type, note: "The image itself is not returned." };
  throw new Unreadable(call.operation);
}

/** One account's requests to Fabric. Private to this folder: others hold a reader, a prober or a writer. */
export class Transport {
  readonly endpoint: Endpoint;
  readonly tokens: Tokens;
  readonly throttle: Throttle;
  readonly #underWay = new Set<{ operation: string }>();
  #lastRetry: { at: number; reason: string } | undefined;

  constructor(endpoint: Endpoint, tokens: Tokens, concurrency: number) {
    this.endpoint = endpoint;
    this.tokens = tokens;
    this.throttle = new Throttle(concurrency);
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

  /** Calls `attempt` with a token, and once more with a newer one after a 401, which means that nothing was done. */
  async authorised(call: Call, attempt: (token: AccessToken) => Promise<Reply>): Promise<Reply> {
    const token = await this.tokens.get();
    const reply = await attempt(token);
    // Guard: a write is not retried, bar one replay after a 401.
    return reply.status === 401 && this.tokens.renewable ? attempt(await this.#tokenForReplay(call, token)) : reply;
  }

  /** A read can be retried, so any newer token will do. For a write or a probe the replay is the last chance. */
  #tokenForReplay({ operation }: Call, rejected: AccessToken): Promise<AccessToken> {
    return operationOf(operation).kind === "read" ? this.tokens.get(rejected) : this.tokens.getNew(rejected);
  }

  failureOf(call: Call, reply: Reply): Failure {
    return failureOf(call.operation, reply, secretsOf(call), this.tokens.renewable);
  }

  #successful(call: Call, reply: Reply): Reply {
    if (isSuccess(reply)) return reply;
    throw this.failureOf(call, reply);
  }

  /** Sends a call in its turn, and does not repeat it. */
  async once(call: Call, signal?: AbortSignal): Promise<Reply> {
    return this.#successful(call, await this.#sendInTurn(call, turnFor(call, signal)));
  }

  /** For calls that are safe to repeat: reads and dry runs. A `patient` one waits for as long as Fabric asks. */
  async retrying(call: Call, signal?: AbortSignal, patient = false): Promise<Reply & { body: unknown }> {
    const turn = turnFor(call, signal, patient);
    for (let failures = 0; ; failures++) {
      try {
        const reply = this.#successful(call, await this.#sendUntilAdmitted(call, turn));
        return { body: bodyOf(call, reply), ...reply };
      } catch (error) {
        signal?.throwIfAborted();
        const retryAfterMs = error instanceof FabricError ? (error.retryAfterMs ?? 0) : 0;
        if (failures === RETRIES || !isRetryable(error) || retryAfterMs > LONGEST_WAIT_MS) throw error;
        this.#lastRetry = { at: performance.now(), reason: retryReason(error) };
        const wait = retryAfterMs + Math.random() * FIRST_BACKOFF_MS * 2 ** failures;
        await sleep(wait, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    }
  }

  /** Resolves when the account may send a request. For a write, which makes its last checks after the wait. */
  async waitForTurn(call: Call, signal: AbortSignal): Promise<void> {
    await this.throttle.run(turnFor(call, signal), async () => {});
  }

  /** Being told to wait is no fault of the request's, so it goes back into the queue and uses up no retry. */
  async #sendUntilAdmitted(call: Call, turn: Turn): Promise<Reply> {
    for (let refusals = 1; ; refusals++) {
      const reply = await this.#sendInTurn(call, turn);
      if (!asksToWait(reply) || refusals === MOST_REFUSALS) return reply;
      if (performance.now() + (this.throttle.paused?.leftMs ?? 0) > turn.giveUpAt) return reply;
      this.#lastRetry = { at: performance.now(), reason: reasonFor(reply.status) };
    }
  }

  #sendInTurn(call: Call, turn: Turn): Promise<Reply> {
    const { signal } = turn;
    // Any number of requests can share one signal, which Node would report as a leak.
    if (signal) setMaxListeners(0, signal);
    return this.throttle.run(turn, async (departure) => {
      const request = { operation: call.operation };
      this.#underWay.add(request);
      // The token request is shared, so it does not end with this call's signal.
      const sending = this.authorised(call, (token) => this.send(call, token, signal));
      const reply = await abortable(sending, signal).finally(() => this.#underWay.delete(request));
      this.throttle.observe(reply, departure);
      return reply;
    });
  }

  /** What has kept this account's requests waiting since a time by `performance.now()`, if anything. */
  holdUpSince(since: number): string | undefined {
    if (this.#lastRetry && this.#lastRetry.at >= since) return this.#lastRetry.reason;
    const { paused } = this.throttle;
    if (paused) return paused.message;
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
