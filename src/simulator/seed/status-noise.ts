import { isDown, isLive } from "../resources/connections.ts";
import { DAY, HOUR } from "../state/clock.ts";
import { recordEvent } from "../state/events.ts";
import { cycle } from "../state/random.ts";
import type { Builder } from "./builder.ts";

/** Status events that tell of no change, spread over the last day but for its last hour. */
export function seedStatusNoise(builder: Builder, count: number): void {
  if (count === 0) return;
  const { connections, ports } = builder.org.store;
  const links = [
    ...ports.rows.filter(({ state }) => state === "ACTIVE").map((row) => ({ kind: "port", row })),
    ...connections.rows.filter(isLive).map((row) => ({ kind: "connection", row })),
  ].filter(({ row }) => !isDown(row));
  for (let index = 0; index < count; index++) {
    const { kind, row } = cycle(links, index);
    const age = HOUR + Math.floor(((DAY - 2 * HOUR) * index) / count);
    recordEvent(builder.ago(age), row, { type: `${kind}.status.up`, message: `${row.name} is UP` });
  }
}
