import { setImmediate as nextTurn } from "node:timers/promises";
import { chunks } from "./lists.ts";

const ITEMS_A_TURN = 250;

/** `items.map`, which lets other callers' work run in between, so that one large estate does not hold up the server. */
export async function mapInTurns<Item, Result>(items: readonly Item[], map: (item: Item) => Result): Promise<Result[]> {
  const results: Result[] = [];
  for (const some of chunks(items, ITEMS_A_TURN)) {
    if (results.length) await nextTurn();
    results.push(...some.map((item) => map(item)));
  }
  return results;
}
