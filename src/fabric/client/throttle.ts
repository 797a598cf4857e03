import { type Reply, retryAfterMs } from "./endpoint.ts";
import { Paused } from "./errors.ts";
import { type Departure, Pace } from "./pace.ts";
import { type Lane, type Queued, RequestQueue } from "./request-queue.ts";

/** For a 429 that does not say when to come back. */
const USUAL_PAUSE_MS = 1000;
/** While Fabric accepts nothing, each pause is twice the last. */
const BACKOFF_MS = { first: 500, longest: 16_000 };
/** A Retry-After of hours must not stop the server for that long. */
const LONGEST_PAUSE_MS = 5 * 60_000;
/** Price searches get twice the slots, but fill the second half this far apart, or their burst would draw a 429. */
const PRICE_SEARCH_GAP_MS = 200;

export interface Turn extends Pick<Queued, "lane" | "signal"> {
  /** A pause that lasts beyond this time, by `performance.now()`, fails the request with `Paused`. */
  giveUpAt: number;
}

interface Waiting extends Turn, Queued {
  start(departure: Departure): void;
}

/** Whether a reply tells the whole account to wait, rather than reporting on one request. */
export const asksToWait = (reply: Reply) =>
  reply.status === 429 || (reply.status === 503 && retryAfterMs(reply) !== undefined);

/** Decides when each of an account's requests may leave: not in a pause, not faster than the pace, and in its turn. */
export class Throttle {
  readonly #slots: number;
  readonly #queue = new RequestQueue<Waiting>();
  readonly #pace = new Pace();
  #pause = { until: 0, status: 429 };
  /** The first refusal of this pause. It is learned from at the end, when those in flight with it are back too. */
  #refusal: { departure: Departure; wasBusy: boolean } | undefined;
  #resumedAt = 0;
  #backoffMs = 0;
  #morePricesAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(slots: number) {
    this.#slots = slots;
  }

  /** Set for as long as Fabric is to be sent nothing. */
  get paused(): Paused | undefined {
    const leftMs = this.#pause.until - performance.now();
    return leftMs > 0 ? new Paused(this.#pause.status, leftMs) : undefined;
  }

  /** Runs `send` in its turn. */
  async run<T>(turn: Turn, send: (departure: Departure) => Promise<T>): Promise<T> {
    turn.signal?.throwIfAborted();
    let request!: Waiting;
    const departure = await new Promise<Departure>((start, fail) => {
      request = { start, fail, ...turn };
      this.#queue.add(request);
      if (turn.giveUpAt < this.#pause.until) this.#failImpatient();
      this.#dispatch();
    }).catch((reason) => {
      // With nothing left to wait for, the timer must not keep the process alive.
      if (!this.#queue.hasWaiting) clearTimeout(this.#timer);
      throw reason;
    });
    try {
      return await send(departure);
    } finally {
      this.#queue.release(request);
      this.#dispatch();
    }
  }

  /** Takes in what a reply says about the limit. A write has no `departure`, since it is sent after its turn. */
  observe(reply: Reply, departure?: Departure): void {
    if (asksToWait(reply)) this.slowDown(reply, departure);
    else if (departure && departure.at >= this.#resumedAt) this.#backoffMs = 0;
  }

  slowDown(reply: Reply, departure?: Departure): void {
    const pauseMs = Math.max(retryAfterMs(reply) ?? USUAL_PAUSE_MS, this.#backoffMs);
    const until = performance.now() + Math.min(pauseMs, LONGEST_PAUSE_MS);
    if (until > this.#pause.until) this.#pause = { until, status: reply.status };
    if (departure) departure.refused = true;
    // A request that left before the pace was last set says nothing about the new one.
    if (departure && departure.at >= this.#resumedAt) this.#refusal ??= { departure, wasBusy: this.#queue.hasWaiting };
    this.#failImpatient();
  }

  #failImpatient(): void {
    const { paused } = this;
    if (paused) this.#queue.failWaiting(({ giveUpAt }) => giveUpAt < this.#pause.until, paused);
  }

  #resumeIfDue(now: number): void {
    if (!this.#refusal || now < this.#pause.until) return;
    this.#pace.learn(this.#refusal.departure, this.#pause.until, this.#refusal.wasBusy);
    this.#refusal = undefined;
    this.#resumedAt = now;
    this.#backoffMs = Math.min(this.#backoffMs * 2 || BACKOFF_MS.first, BACKOFF_MS.longest);
  }

  /** A caller with few requests in flight may use a reserve, so that a small call does not wait for a scan's replies. */
  #slotsFor(lane: Lane, callerInFlight: number, now: number): number {
    const slots = lane === "prices" ? 2 * this.#slots : this.#slots;
    if (callerInFlight < this.#slots / 2) return 2 * slots;
    return now < this.#morePricesAt ? this.#slots : slots;
  }

  #dispatch(): void {
    clearTimeout(this.#timer);
    for (;;) {
      const now = performance.now();
      this.#resumeIfDue(now);
      const waitMs = Math.max(this.#pause.until, this.#pace.nextTurnAt(now)) - now;
      const request =
        waitMs > 0 ? undefined : this.#queue.take((lane, inFlight) => this.#slotsFor(lane, inFlight, now));
      if (!request) {
        this.#dispatchIn(waitMs > 0 ? waitMs : this.#morePricesAt - now);
        return;
      }
      if (request.lane === "prices") this.#morePricesAt = now + PRICE_SEARCH_GAP_MS;
      request.start(this.#pace.depart(now));
    }
  }

  #dispatchIn(ms: number): void {
    if (ms > 0 && this.#queue.hasWaiting) this.#timer = setTimeout(() => this.#dispatch(), Math.ceil(ms));
  }
}
