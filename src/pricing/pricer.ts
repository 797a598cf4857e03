import type { Reader } from "../fabric/client/reader.ts";
import { Failure } from "../util/failure.ts";
import { livePrice } from "./live.ts";
import { type Price, unpriced } from "./price.ts";
import { type Product, productKey } from "./product.ts";
import type { RateCard } from "./rate-card.ts";

export interface PricingSettings {
  /** The budget for all the live prices of one proposal or quote. */
  timeoutMs: number;
  rateCard?: RateCard;
}

/** Fabric's price, else the operator's rate card's, else the reasons why there is none. */
export async function withRateCard(live: Price, product: Product, rateCard: RateCard | undefined): Promise<Price> {
  if (live.priced || !rateCard) return live;
  const { priceFromCard } = await import("./rate-card.ts");
  const own = priceFromCard(rateCard, product);
  return own.priced ? { ...own, note: live.note } : unpriced(`${live.note} ${own.note}`);
}

/** The prices of one proposal or quote. A person acts on them, so none is taken from an earlier call. */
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
    return live.priced || !rateCard ? live : withRateCard(live, (await forCard?.()) ?? product, rateCard);
  }

  async #search(product: Product): Promise<Price> {
    const late = unpriced(`Fabric gave no price within ${this.#settings.timeoutMs} ms.`);
    try {
      const answer = await livePrice(this.#reader, product, this.#signal);
      if (!(answer instanceof Failure)) return answer;
      return this.#signal.aborted ? late : unpriced(answer.message);
    } catch (error) {
      if (this.#signal.aborted) return late;
      throw error;
    }
  }
}
