/** Fabric's time, learned from the `Date` header of its replies, since this machine's clock can be minutes off. */
export class FabricClock {
  #aheadMs = 0;

  /** This machine's time until Fabric has answered once. */
  now(): number {
    return Date.now() + this.#aheadMs;
  }

  observe(dateHeader: unknown): void {
    const stated = typeof dateHeader === "string" ? Date.parse(dateHeader) : Number.NaN;
    if (Number.isNaN(stated)) return;
    // The header is in whole seconds, so the estimate moves only when it falls outside that second.
    const now = this.now();
    this.#aheadMs += Math.min(Math.max(now, stated), stated + 999) - now;
  }
}
