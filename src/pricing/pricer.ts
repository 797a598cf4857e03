import type { Reader } from "../fabric/client/reader.ts";
import { Failure } from "../util/failure.ts";
import { livePrice } from "./live.ts";
import { type Price, unpriced } from "./price.ts";
import { type Product, productKey } from "./product.ts";
import type { RateCard } from "./rate-card.ts";

export interface PricingSettings {
  /** The budget for all the live prices of one call. */
  timeoutMs: number;
  rateCard?: RateCard;
}

/** Prices for one call: Fabric's, then the operator's rate card, then the reason why there is none. */
export class Pricer {
  readonly #reader: Pick<Reader, "read">;
  readonly #settings: PricingSettings;
  readonly #signal: AbortSignal;
  readonly #live = new Map<string, Promise<Price>>();

  constructor(reader: Pick<Reader, "read">, settings: PricingSettings, signal?: AbortSignal) {
    this.#reader = reader;
    this.#settings = settings;
    const budget = new AbortController();
    const stop = () => budget.abort();
    setTimeout(stop, settings.timeoutMs).unref();
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop, { once: true });
    this.#signal = budget.signal;
  }

  /** True once the budget is spent, after which only cached and rate card prices come back. */
  get outOfTime(): boolean {
    return this.#signal.aborted;
  }

  /**
   * Never throws for want of a price. `forCard` describes the product more fully, at a cost that only a rate card
   * look-up is worth.
   */
  async price(product: Product, forCard?: () => Promise<Product>): Promise<Price> {
    const key = productKey(product);
    const search = this.#live.get(key) ?? this.#search(product);
    this.#live.set(key, search);
    const live = await search;
    const { rateCard } = this.#settings;
    if (live.priced || !rateCard) return live;

    const { priceFromCard } = await import("./rate-card.ts");
    const own = priceFromCard(rateCard, (await forCard?.()) ?? product);
    return own.priced ? { ...own, note: live.note } : unpriced(`${live.note} ${own.note}`);
  }

  async #search(product: Product): Promise<Price> {
    try {
      return await livePrice(this.#reader, product, this.#signal);
    } catch (error) {
      if (this.outOfTime) return unpriced(`Fabric gave no price within ${this.#settings.timeoutMs} ms.`);
      if (error instanceof Failure) return unpriced(error.message);
      throw error;
    }
  }
}
