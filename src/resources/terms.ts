// Fabric gives the length of a term, and neither its start nor its end. Every date here is worked out.
import { hasChangeFailed } from "../fabric/status.ts";
import type { Item } from "../query/item.ts";
import { addMonths } from "../util/time.ts";

/** Equinix's published minimum. Fabric gives no term for a port, so its contract can be longer. */
export const PORT_MINIMUM_MONTHS = 12;

export interface Term {
  months: number;
  /** Absent if Fabric gives no date to count from. */
  dates?: { start: number; end: number; countedFrom: "order" | "term change" };
}

/** Only the latest change is on a row, so a term that was set by an earlier one is counted from the order. */
export function termOf({ change, changeLog }: Item, months = 1): Term | undefined {
  if (months <= 1) return undefined;
  const setsTerm = change?.paths.includes("/order/termLength") && !change.pending && !hasChangeFailed(change.status);
  const start = Date.parse((setsTerm ? change?.createdAt : changeLog.createdAt) ?? "");
  if (Number.isNaN(start)) return { months };
  return { months, dates: { start, end: addMonths(start, months), countedFrom: setsTerm ? "term change" : "order" } };
}
