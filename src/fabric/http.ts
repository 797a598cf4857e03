import type { Dispatcher } from "undici";
import { PRODUCT } from "../text/product.ts";
import type { WireRequest } from "./catalogue.ts";
import { FabricClock } from "./clock.ts";
import { type Network, poolsThrough } from "./network.ts";

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

interface SendOptions {
  headers: Record<string, string>;
  signal?: AbortSignal;
  /** A kept-alive socket can turn out to be closed, which would leave a write's outcome unknown for no reason. */
  freshSocket?: boolean;
}

const LARGEST_REPLY_BYTES = 64 * 1024 * 1024;
const USER_AGENT = `${PRODUCT.name}/${PRODUCT.version}`;

const decoder = new TextDecoder();

/** Collects a whole reply. undici's own `request` would pass it through a stream, which costs more than the rest. */
function replyTo(request: Dispatcher.DispatchOptions, pool: Dispatcher, signal?: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const reply: Reply = { status: 0, headers: {}, text: "" };
    let abort = () => {};
    pool.dispatch(request, {
      onRequestStart(controller) {
        abort = () => controller.abort(signal?.reason);
        if (signal?.aborted) abort();
        else signal?.addEventListener("abort", abort);
      },
      onResponseStart(_controller, status, headers) {
        reply.status = status;
        reply.headers = headers;
      },
      onResponseData: (_controller, chunk) => chunks.push(chunk),
      onResponseEnd() {
        signal?.removeEventListener("abort", abort);
        reply.text = decoder.decode(Buffer.concat(chunks));
        resolve(reply);
      },
      onResponseError(_controller, error) {
        signal?.removeEventListener("abort", abort);
        reject(error);
      },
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

  constructor(url: string, timeoutMs: number, network: Network = {}) {
    this.url = new URL(url).origin;
    this.timeoutMs = timeoutMs;
    const openPool = poolsThrough(network);
    const options = { headersTimeout: timeoutMs, bodyTimeout: timeoutMs, maxResponseSize: LARGEST_REPLY_BYTES };
    this.#pooled = openPool(options);
    this.#fresh = openPool({ ...options, pipelining: 0 });
  }

  async send({ method, path, body }: WireRequest, { headers, signal, freshSocket }: SendOptions): Promise<Reply> {
    const request = {
      origin: this.url,
      method,
      path,
      body,
      headers: { accept: "application/json", "user-agent": USER_AGENT, ...headers },
    };
    const reply = await replyTo(request, freshSocket ? this.#fresh : this.#pooled, signal);
    this.clock.observe(reply.headers.date);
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

/** `Retry-After` is seconds or a date. */
export function retryAfterMs(reply: Reply): number | undefined {
  const header = reply.headers["retry-after"];
  if (typeof header !== "string") return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
