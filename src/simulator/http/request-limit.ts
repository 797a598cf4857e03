import type { Clock } from "../state/clock.ts";

/** Equinix publishes no request limit, so both usual kinds are on offer. One limit covers every account. */
export interface RequestLimit {
  /** A fixed window lasts one second. A token bucket holds one second's requests, and refills steadily. */
  kind: "fixed-window" | "token-bucket";
  perSecond: number;
  /** Whether a 429 says when to come back. Default true. */
  retryAfter?: boolean;
}

const SECOND = 1000;

const comeBackIn = (ms: number) => ({ "retry-after": String(Math.ceil(ms / SECOND)) });

export class RequestLimiter {
  #allowance = 0;
  #refilledAt = Number.NEGATIVE_INFINITY;
  #pause?: { ms: number; requestsToGo: number };
  #pausedUntil = 0;

  constructor(
    private readonly clock: Clock,
    public limit?: RequestLimit,
  ) {}

  /** Lets `after` more requests through, and from the next one refuses everything for `seconds`. */
  refuseFor(seconds: number, after: number): void {
    this.#pause = { ms: seconds * SECOND, requestsToGo: after };
  }

  /** Takes one request from the allowance, or gives the headers of the 429 that refuses it. */
  refusalHeaders(): Record<string, string> | undefined {
    const now = this.clock.now();
    if (this.#pause && this.#pause.requestsToGo-- === 0) this.#pausedUntil = now + this.#pause.ms;
    if (now < this.#pausedUntil) return comeBackIn(this.#pausedUntil - now);
    if (!this.limit) return undefined;

    const { kind, perSecond, retryAfter = true } = this.limit;
    const elapsed = now - this.#refilledAt;
    if (kind === "token-bucket" || elapsed >= SECOND) {
      this.#allowance = Math.min(perSecond, this.#allowance + (elapsed * perSecond) / SECOND);
      this.#refilledAt = now;
    }
    if (this.#allowance < 1) return retryAfter ? comeBackIn(SECOND) : {};
    this.#allowance--;
    return undefined;
  }
}
