/**
 * The time for which a change may stay in its state. Any replica that reads a lapsed lease takes its holder for dead
 * and reports the change as ended, so a holder checks its lease after each step that could have been slow.
 */
export class Lease {
  #until: number;
  readonly #renew: (() => Promise<boolean>) | undefined;

  /** `renew` is for a lease that others see only a little way ahead. It gives `false` once they have ended it. */
  constructor(until: number, renew?: () => Promise<boolean>) {
    this.#until = until;
    this.#renew = renew;
  }

  static lasting(durationMs: number): Lease {
    return new Lease(Date.now() + durationMs);
  }

  get until(): number {
    return this.#until;
  }

  /** A reader passes the time just before its read, since the holder may have moved on while the row was on its way. */
  hasLapsed(at = Date.now()): boolean {
    return at >= this.#until;
  }

  /** For a lease that was stored too late, when the one before it had lapsed. */
  forfeit(): void {
    this.#until = 0;
  }

  /** Whether the holder may still send. */
  async isHeld(): Promise<boolean> {
    // Guard: a lapsed lease sends nothing.
    if (this.hasLapsed()) return false;
    return this.#renew ? this.#renew() : true;
  }
}
