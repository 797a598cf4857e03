import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isUnauthenticated } from "../../fabric/client/errors.ts";
import type { KeptPrices } from "../../pricing/kept-prices.ts";
import { batchesOf, livePrices, TOO_LITTLE_KNOWN } from "../../pricing/live.ts";
import { type Price, unpriced } from "../../pricing/price.ts";
import { withRateCard } from "../../pricing/pricer.ts";
import { type Product, productKey } from "../../pricing/product.ts";
import { Failure } from "../../util/failure.ts";
import { groupBy, type NonEmpty } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import type { InsightServices } from "../insight-tool.ts";
import type { Job } from "../job.ts";

/** After this many searches in a row have failed, the rest are not sent. Each can take minutes to time out. */
const MOST_FAILURES = 8;

const START = { atOnce: 3, thenEveryMs: 200 };

interface Found {
  product: Product;
  price: Price;
}

/**
 * Spaces searches out until the first has ended. All at once, they could pass Fabric's request limit, and its pause
 * would hold up the person's other calls too.
 */
function gradualStart() {
  const firstEnded = new AbortController();
  setMaxListeners(0, firstEnded.signal);
  let started = 0;
  return async <Value>(search: () => Promise<Value>): Promise<Value> => {
    const waitMs = (++started - START.atOnce) * START.thenEveryMs;
    if (waitMs > 0) await sleep(waitMs, undefined, { signal: firstEnded.signal }).catch(() => {});
    return search().finally(() => firstEnded.abort());
  };
}

/** Makes the work for one batch: it asks Fabric, and keeps what Fabric answers. A failure is not kept. */
function priceSearcher(job: Job, store: KeptPrices | undefined) {
  const inTurn = gradualStart();
  let failuresInARow: Failure[] = [];
  return async (batch: NonEmpty<Product>): Promise<Found[]> => {
    const outage = failuresInARow[MOST_FAILURES - 1];
    if (outage) return batch.map((product) => ({ product, price: unpriced(outage.message) }));

    const answers = await inTurn(() => livePrices(job.surroundings.reader, batch, job.signal));
    const answered = answers.flatMap(({ product, answer }) =>
      answer instanceof Failure ? [] : { product, price: answer },
    );
    await store?.keep(answered);
    const failed = answers.flatMap(({ product, answer }) =>
      answer instanceof Failure ? { product, failure: answer } : [],
    );
    const failure = failed[0]?.failure;
    if (failure && isUnauthenticated(failure)) throw failure;
    // A refusal is about one product, and shows that the search works.
    const isWorking = !failure || answered.length > 0 || failure.code === "fabric_refused";
    failuresInARow = isWorking ? [] : [...failuresInARow, failure];
    return [...answered, ...failed.map(({ product, failure }) => ({ product, price: unpriced(failure.message) }))];
  };
}

/**
 * The price of each product, by its key. The searches for those of most `weight` go first, and a preview lacks the
 * prices that have not arrived. `pricesAsOf` is when the oldest price from an earlier answer was read.
 */
export async function estatePrices(
  job: Job,
  items: { product: Product; weight: number }[],
  services: InsightServices,
  sweep = "prices",
) {
  const [{ rateCard }, store] = await Promise.all([services.pricing(), services.keptPrices()]);
  const alike = groupBy(items, ({ product }) => productKey(product));
  const products = [...alike.values()].map(([{ product }]) => product);
  const kept = (job.isFresh ? undefined : await store?.recall(products)) ?? [];
  const isKept = new Set(kept.map(({ product }) => product));

  const weightOf = (batch: Product[]) =>
    sum(batch.flatMap((product) => alike.get(productKey(product)) ?? []).map(({ weight }) => weight));
  const searches = batchesOf(products.filter((product) => product.search && !isKept.has(product)))
    .map((batch) => ({ batch, weight: weightOf(batch) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ batch }) => [productKey(batch[0]), batch] as const);
  const searched = await job.sweep(searches, priceSearcher(job, store), sweep);

  const unsearchable = products.flatMap((product) => (product.search ? [] : { product, price: TOO_LITTLE_KNOWN }));
  const prices = new Map<string, Price>();
  for (const { product, price } of [...unsearchable, ...kept, ...searched.flat()])
    prices.set(productKey(product), await withRateCard(price, product, rateCard));
  const oldest = Math.min(...kept.map(({ readAt }) => readAt));
  return { prices, pricesAsOf: kept.length ? new Date(oldest).toISOString() : undefined };
}
