import { at, textAt } from "../../src/util/json.ts";

const ENDED = ["DEPROVISIONED", "DELETED", "CANCELLED", "REJECTED", "REJECTED_ACK", "PENDING_DELETE"];

/** Judged here and not by the product, whose answers are checked against it. */
export const isAlive = (row: unknown) =>
  !ENDED.includes(String(at(row, "state"))) && !ENDED.includes(String(at(row, "operation", "equinixStatus")));

export const endOf = (connection: unknown, side: "aSide" | "zSide") => at(connection, side, "accessPoint");

export const metroOf = (place: unknown) => textAt(place, "location", "metroCode");

/** Live connections by the metro of their A side. */
export function countByMetro(connections: readonly unknown[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const connection of connections.filter(isAlive)) {
    const metro = metroOf(endOf(connection, "aSide")) ?? "null";
    counts[metro] = (counts[metro] ?? 0) + 1;
  }
  return counts;
}
