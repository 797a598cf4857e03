import type { Db } from "../store/database.ts";
import { messageOf } from "../util/failure.ts";
import { sha256 } from "../util/hash.ts";
import type { Log } from "../util/log.ts";
import { DAY_MS } from "../util/time.ts";
import type { Price } from "./price.ts";
import { type Product, productKey } from "./product.ts";

/** For everyone together. A row takes about 400 bytes. */
export const MOST_KEPT_PRICES = 50_000;

const hashOf = (product: Product) => sha256(productKey(product));

/** Removes the prices that are a day old, and the oldest of the rest while there are too many. */
export async function sweepPrices(db: Db): Promise<void> {
  const firstTooMany = db
    .selectFrom("prices")
    .select("read_at")
    .orderBy("read_at", "desc")
    .limit(1)
    .offset(MOST_KEPT_PRICES);
  await db
    .deleteFrom("prices")
    .where((row) => row.or([row("read_at", "<=", Date.now() - DAY_MS), row("read_at", "<=", firstTooMany)]))
    .execute();
}

/**
 * What Fabric told one person of prices in the last day. They only save time, so if the store fails that is logged,
 * and Fabric is asked.
 */
export class KeptPrices {
  readonly #db: Db;
  readonly #owner: { person: string; endpoint: string };
  readonly #log: Log;
  #isSwept = false;
  #hasFailed = false;

  constructor(db: Db, owner: { person: string; endpoint: string }, log: Log) {
    this.#db = db;
    this.#owner = owner;
    this.#log = log;
  }

  /** Those of these products that have a kept price. */
  async recall(products: Product[]): Promise<{ product: Product; price: Price; readAt: number }[]> {
    const byHash = new Map(products.map((product) => [hashOf(product), product]));
    const now = Date.now();
    const kept = await this.#attempt(async () => {
      const rows = await this.#db
        .selectFrom("prices")
        .select(["product_hash", "price", "read_at"])
        .where((row) => row.and(this.#owner))
        // After the clock is put back, a price from its future would otherwise last longer than a day.
        .where((row) => row.between("read_at", now - DAY_MS + 1, now))
        .execute();
      return rows.flatMap(({ product_hash, price, read_at }) => {
        const product = byHash.get(product_hash);
        return product ? { product, price: JSON.parse(price), readAt: read_at } : [];
      });
    });
    return kept ?? [];
  }

  async keep(answers: { product: Product; price: Price }[]): Promise<void> {
    if (answers.length === 0 || this.#hasFailed) return;
    const rows = answers.map(({ product, price }) => ({
      ...this.#owner,
      product_hash: hashOf(product),
      price: JSON.stringify(price),
      read_at: Date.now(),
    }));
    await this.#attempt(async () => {
      // A stdio server has no hourly sweep of prices, as it seldom lives that long.
      if (!this.#isSwept) {
        this.#isSwept = true;
        await sweepPrices(this.#db);
      }
      await this.#db
        .insertInto("prices")
        .values(rows)
        .onConflict((conflict) =>
          conflict
            .columns(["person", "endpoint", "product_hash"])
            .doUpdateSet((row) => ({ price: row.ref("excluded.price"), read_at: row.ref("excluded.read_at") })),
        )
        .execute();
    });
  }

  async #attempt<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.#hasFailed = true;
      this.#log.warn(`Prices are not being kept: ${messageOf(error)}`);
      return undefined;
    }
  }
}
