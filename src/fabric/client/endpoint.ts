import type { Dispatcher } from "undici";
import { PRODUCT } from "../../util/product.ts";
import type { WireRequest } from "../catalogue.ts";
import { FabricClock } from "./clock.ts";
import { type CompanyNetwork, poolsTo } from "./dispatcher.ts";
import { NoAnswer } from "./no-answer.ts";

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

interface SendOptions {
  /** What an error calls the request. */
  operation: string;
  headers: Record<string, string>;
  signal?: AbortSignal;
  /** A kept-alive socket can turn out to be closed, which would leave a write's outcome unknown for no reason. */
  freshSocket?: boolean;
}

const LARGEST_REPLY_BYTES = 64 * 1024 * 1024;
const USER_AGENT = `${PRODUCT.name}/${PRODUCT.version}`;

const decoder = new TextDecoder();

/**
 * Collects a whole reply within `timeoutMs`, or fails with `NoAnswer`. undici's own `request` would pass it through a
 * stream, which costs more than the rest.
 */
function replyTo(
  request: Dispatcher.DispatchOptions,
  pool: Dispatcher,
  { operation, signal }: SendOptions,
  timeoutMs: number,
): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const reply: Reply = { status: 0, headers: {}, text: "" };
    // undici hands this over once it has a connection, just before it writes the first byte.
    let started: Dispatcher.DispatchController | undefined;
    let failure: NoAnswer | undefined;

    const timer = setTimeout(() => fail(new DOMException("The request timed out.", "TimeoutError")), timeoutMs);
    const onAbort = () => fail(signal?.reason);
    function stopWatching() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    }
    function fail(cause: unknown) {
      if (failure) return;
      stopWatching();
      failure = new NoAnswer(operation, cause, started !== undefined);
      reject(failure);
      started?.abort(failure);
    }

    if (signal?.aborted) return onAbort();
    signal?.addEventListener("abort", onAbort);
    pool.dispatch(request, {
      onRequestStart(controller) {
        // A request that was reported as not sent must not leave when its connection opens late.
        if (failure) controller.abort(failure);
        else started = controller;
      },
      onResponseStart(_controller, status, headers) {
        reply.status = status;
        reply.headers = headers;
      },
      onResponseData: (_controller, chunk) => chunks.push(chunk),
      onResponseEnd() {
        stopWatching();
        reply.text = decoder.decode(Buffer.concat(chunks));
        resolve(reply);
      },
      onResponseError: (_controller, error) => fail(error),
    });
  });
}

/** The sockets to one Equinix endpoint, shared by every account on it. Redirects are not followed. */
export class Endpoint {
  readonly url: string;
  readonly timeoutMs: number;
  readonly clock = new FabricClock();
  readonly #pooled: Dispatcher;
  readonly #fresh: Dispatcher;

  constructor(url: string, timeoutMs: number, network: CompanyNetwork = {}) {
    this.url = new URL(url).origin;
    this.timeoutMs = timeoutMs;
    const openPool = poolsTo(this.url, network);
    // undici's timeouts start again with every byte, so a reply that trickles would never reach them.
    const options = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: LARGEST_REPLY_BYTES };
    this.#pooled = openPool(options);
    this.#fresh = openPool({ ...options, pipelining: 0 });
  }

  async send({ method, path, body }: WireRequest, options: SendOptions): Promise<Reply> {
    const request = {
      origin: this.url,
      method,
      path,
      body,
      // Closes the socket after the reply. undici's SOCKS agent would otherwise keep it, whatever the pool's options say.
      reset: options.freshSocket,
      headers: { accept: "application/json", "user-agent": USER_AGENT, ...options.headers },
    };
    const askedAt = Date.now();
    const reply = await replyTo(request, options.freshSocket ? this.#fresh : this.#pooled, options, this.timeoutMs);
    this.clock.learn(reply, askedAt);
    return reply;
  }

  async close(): Promise<void> {
    await Promise.all([this.#pooled.destroy(), this.#fresh.destroy()]);
  }
}

export const isSuccess = (reply: Reply) => reply.status >= 200 && reply.status < 300;

export function jsonOf(reply: Reply): unknown {
  try {
    return JSON.parse(reply.text);
  } catch {
    return undefined;
  }
}

/** `Retry-After` is seconds, or a date by the sender's clock. */
export function retryAfterMs(reply: Reply): number | undefined {
  const header = reply.headers["retry-after"];
  if (typeof header !== "string") return undefined;
  const now = Date.parse(String(reply.headers.date)) || Date.now();
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
