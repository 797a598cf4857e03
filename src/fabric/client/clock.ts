import { setTimeout as sleep } from "node:timers/promises";

interface DatedReply {
  status: number;
  headers: Record<string, unknown>;
}

/** How far Fabric's clock can be ahead of this machine's, in milliseconds. Negative is behind. */
interface ClockOffset {
  least: number;
  most: number;
}

const NO_OFFSET: ClockOffset = { least: 0, most: 0 };
// Clocks drift, so the bounds from earlier replies widen by this fraction of the time that has passed.
const DRIFT = 1e-4;
const LONGEST_WAIT_MS = 2000;

/** A proxy's error page has the proxy's time, and a cached reply the time when it was stored. */
function isFreshFromFabric({ status, headers }: DatedReply): boolean {
  return status >= 200 && status < 300 && /json/i.test(String(headers["content-type"])) && !Number(headers.age);
}

/** Fabric's time, learned from the `Date` header of its replies, since this machine's clock can be minutes off. */
export class FabricClock {
  #known: (ClockOffset & { at: number }) | undefined;

  get isSet(): boolean {
    return this.#known !== undefined;
  }

  /** This machine's clock is finer than the header, so it is believed until a reply contradicts it. */
  get offset(): ClockOffset {
    const { least, most } = this.#known ?? NO_OFFSET;
    return least <= 0 && most >= 0 ? NO_OFFSET : { least: Math.floor(least), most: Math.ceil(most) };
  }

  /** The best estimate of the offset. */
  get aheadMs(): number {
    const { least, most } = this.offset;
    // The upper bound grows with the time that a reply took, so a slow one must not pull the estimate up.
    return Math.min(most, least + 1000);
  }

  now(): number {
    return Date.now() + this.aheadMs;
  }

  /**
   * Gives an offset that puts the present after everything that happened at Fabric before this call. It first waits for
   * as long as the offset is uncertain, so that what happens next is not taken for the past.
   */
  async waitOutUncertainty(): Promise<number> {
    const { least, most } = this.offset;
    const waitMs = Math.min(most - least, LONGEST_WAIT_MS);
    if (waitMs > 0) await sleep(waitMs);
    return most - waitMs;
  }

  /** The header was written between the request and now, and rounded down to a second. Each reply narrows the offset. */
  learn(reply: DatedReply, askedAt: number): void {
    const stated = Date.parse(String(reply.headers.date));
    if (Number.isNaN(stated) || !isFreshFromFabric(reply)) return;
    const at = Date.now();
    const shown = { least: stated - at, most: stated + 1000 - Math.min(askedAt, at), at };
    const known = this.#known ?? shown;
    const drift = Math.abs(at - known.at) * DRIFT;
    const least = Math.max(shown.least, known.least - drift);
    const most = Math.min(shown.most, known.most + drift);
    // No overlap means that one of the clocks was set, and only the newest reply counts.
    this.#known = least <= most ? { least, most, at } : shown;
  }
}
