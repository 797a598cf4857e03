import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../text/failure.ts";
import { type Found, HIDDEN, secretsIn } from "../text/secrets.ts";
import { type Call, operationOf, toWire } from "./catalogue.ts";
import { FabricError, NoAnswer } from "./errors.ts";
import { type Endpoint, isSuccess, jsonOf, type Reply } from "./http.ts";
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

function isPassing(error: unknown): boolean {
  if (error instanceof NoAnswer) return !error.timedOut;
  return error instanceof FabricError && [429, 500, 502, 503, 504].includes(error.status);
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
    try {
      const reply = await this.endpoint.send(request, { headers, signal, freshSocket });
      // A gateway's error can repeat the request's headers.
      return isSuccess(reply) ? reply : { ...reply, text: reply.text.replaceAll(token.value, HIDDEN) };
    } catch (cause) {
      throw new NoAnswer(call.operation, cause);
    }
  }

  /** Calls `attempt` with a token, and once more with a new one after a 401, which means that nothing was done. */
  async authorised(attempt: (token: AccessToken) => Promise<Reply>): Promise<Reply> {
    const token = await this.tokens.get();
    const reply = await attempt(token);
    return reply.status === 401 && this.tokens.renewable ? attempt(await this.tokens.get(token)) : reply;
  }

  async once(call: Call, signal?: AbortSignal): Promise<Reply> {
    // Any number of requests can share one signal, which Node would report as a leak.
    if (signal) setMaxListeners(0, signal);
    const reply = await this.#throttle.run(() => this.authorised((token) => this.send(call, token, signal)), signal);
    if (!isSuccess(reply)) throw new FabricError(call.operation, reply, secretsOf(call));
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
        const asked = error instanceof FabricError ? (error.retryAfterMs ?? 0) : 0;
        if (attempt === RETRIES || !isPassing(error) || asked > LONGEST_WAIT_MS) throw error;
        const wait = asked + Math.random() * FIRST_BACKOFF_MS * 2 ** attempt;
        if (error instanceof FabricError && error.status === 429) this.#throttle.slowDown(wait);
        await sleep(wait, undefined, { signal });
      }
    }
  }
}

/** How the writer and the prober find an account's transport without anyone else being able to. */
export const transports = new WeakMap<object, Transport>();

export function transportOf(account: object): Transport {
  const transport = transports.get(account);
  if (!transport) throw new Error("Not a Fabric account.");
  return transport;
}
