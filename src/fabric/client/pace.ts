const SECOND = 1000;
/** The pace stays this far under what Fabric allowed, since requests do not arrive as evenly as they leave. */
const UNDER_ALLOWED = 0.96;
/** A pace that was soon refused is cut to this share at least. A token bucket's burst hides how far over it was. */
const UNDER_REFUSED = 0.92;
const SOON_MS = 15 * SECOND;
/** A pace that gets a second try is reached again in this time. */
const RETURN_MS = 8 * SECOND;
/** One stray 429 in a quiet moment must not slow the next call to a crawl. */
const SLOWEST_GUESS_PER_SECOND = 5;
/** With no refusal for this long, the limit is taken to have lifted. */
const FORGET_MS = 60 * SECOND;
/** A pace that is this much slower than another, and lasts no longer, was not refused for its speed. */
const CLEARLY_SLOWER = 0.85;
/** Timers fire late. This much of the lost time is made up. */
const CATCH_UP_MS = 10;

/** Whether two measurements of the limit confirm each other. */
const agree = (a: number, b: number) => Math.min(a, b) > 0 && Math.max(a, b) <= 1.35 * Math.min(a, b);

/** A request that has left. */
export interface Departure {
  readonly at: number;
  refused: boolean;
}

interface Limit {
  /** How many requests Fabric accepted in the second before it refused one. */
  allowed: number;
  perSecond: number;
  /** The pace that it soon rises to, which is `perSecond` unless a refused one gets a second try. */
  returnsTo: number;
  isConfirmed: boolean;
  since: number;
}

/**
 * How often an account may send, learned from Fabric's refusals, since Equinix publishes no limit. There is no pace
 * until the first refusal. Times are in milliseconds, on any steady clock.
 */
export class Pace {
  #limit: Limit | undefined;
  /** The departures of the last seconds, oldest first. */
  #recent: Departure[] = [];
  #lastTurnAt = Number.NEGATIVE_INFINITY;
  /** The latest paces under a confirmed limit, and how long each lasted before it was refused. */
  #tried: { perSecond: number; lastedMs: number }[] = [];

  /** The earliest time at which the next request may leave. */
  nextTurnAt(now: number): number {
    return this.#limitAt(now) ? this.#lastTurnAt + SECOND / this.#perSecond(now) : now;
  }

  depart(now: number): Departure {
    this.#lastTurnAt = Math.max(this.nextTurnAt(now), now - CATCH_UP_MS);
    if (now - (this.#recent[0]?.at ?? now) > 10 * SECOND) this.#recent = this.#departuresSince(now - 5 * SECOND);
    const departure = { at: now, refused: false };
    this.#recent.push(departure);
    return departure;
  }

  /**
   * Sets the pace from the second that led up to a refusal.
   * `wasBusy` says that more requests were waiting: what a quiet account sent shows nothing about the limit.
   */
  learn(refused: Departure, since: number, wasBusy: boolean): void {
    const accepted = this.#departuresSince(refused.at - SECOND).filter(
      (departure) => departure.at <= refused.at && !departure.refused,
    ).length;
    const refusedPace = this.#perSecond(refused.at);
    // Requests come in whole numbers, so 9 of them in a second can be all of a pace of 9.6.
    const allowed = refusedPace <= accepted + 1 ? refusedPace : accepted;
    const before = this.#limitAt(refused.at);
    const lastedMs = before ? refused.at - before.since : Number.POSITIVE_INFINITY;
    // Slowing down does nothing against stray refusals, such as another program's use of the same credentials.
    const isStray = this.#tried.some(
      (faster) => refusedPace < faster.perSecond * CLEARLY_SLOWER && lastedMs <= faster.lastedMs,
    );
    const isConfirmed = wasBusy && !!before && agree(allowed, before.allowed) && !isStray;
    this.#tried =
      isConfirmed && before.isConfirmed ? [...this.#tried.slice(-9), { perSecond: refusedPace, lastedMs }] : [];
    const refusedSoon = lastedMs < SOON_MS;
    const measured = Math.min(allowed * UNDER_ALLOWED, refusedPace * (refusedSoon ? UNDER_REFUSED : 1));
    const perSecond = isConfirmed ? measured : Math.max(measured, SLOWEST_GUESS_PER_SECOND);
    // Requests that were held up on the way arrive in a bunch, so one early refusal does not show a pace to be too fast.
    const returnsTo = refusedSoon && this.#tried.length === 1 ? refusedPace : perSecond;
    this.#limit = { allowed, perSecond, returnsTo, isConfirmed, since };
  }

  #departuresSince(time: number): Departure[] {
    return this.#recent.filter(({ at }) => at > time);
  }

  #limitAt(time: number): Limit | undefined {
    return this.#limit && time - this.#limit.since < FORGET_MS ? this.#limit : undefined;
  }

  /** A guess doubles every second. A confirmed limit is tested again after half a minute, as each refusal costs a pause. */
  #perSecond(time: number): number {
    const limit = this.#limitAt(time);
    if (!limit) return Number.POSITIVE_INFINITY;
    const elapsed = Math.max(0, time - limit.since);
    const regained = (limit.returnsTo - limit.perSecond) * Math.min(1, elapsed / RETURN_MS);
    return (
      (limit.perSecond + regained) * (limit.isConfirmed ? 1 + (elapsed / FORGET_MS) ** 6 : 2 ** (elapsed / SECOND))
    );
  }
}
