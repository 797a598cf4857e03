import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";

/** One bound on an account's requests in flight. It halves on a 429 and grows back with success. */
export class Throttle {
  readonly #most: number;
  readonly #limit: LimitFunction;
  #pausedUntil = 0;
  #successes = 0;

  constructor(most: number) {
    this.#most = most;
    this.#limit = pLimit(most);
  }

  run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#limit(async () => {
      signal?.throwIfAborted();
      if (Date.now() < this.#pausedUntil) await sleep(this.#pausedUntil - Date.now(), undefined, { signal });
      return task();
    });
  }

  slowDown(pauseMs: number): void {
    // The requests that were in flight together report one overload, not several.
    if (Date.now() >= this.#pausedUntil) this.#limit.concurrency = Math.ceil(this.#limit.concurrency / 2);
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + pauseMs);
    this.#successes = 0;
  }

  succeeded(): void {
    if (this.#limit.concurrency === this.#most || ++this.#successes < this.#limit.concurrency) return;
    this.#limit.concurrency++;
    this.#successes = 0;
  }
}
