import { DAY, HOUR, iso, MINUTE } from "../../state/clock.ts";
import { recordEvent } from "../../state/events.ts";
import type { Builder } from "../builder.ts";
import type { NamedPairs } from "../pairs.ts";
import type { Truth } from "./truth.ts";

/** One leg of a pair has six weeks of history, with two outages. Of the other, Fabric has no history at all. */
export function plantOutages(builder: Builder, { redundant: { primary, secondary } }: NamedPairs, truth: Truth): void {
  const move = (status: "UP" | "DOWN", ago: number) => {
    const actor = builder.ago(ago);
    builder.org.store.connections.update(primary, { operation: { opStatusChangedAt: iso(actor.now) } });
    recordEvent(actor, primary, {
      type: `connection.status.${status.toLowerCase()}`,
      message: `${primary.name} is ${status}`,
      severity: status === "UP" ? "INFO" : "ERROR",
    });
  };
  const outage = (ago: number, minutes: number) => {
    move("DOWN", ago);
    move("UP", ago - minutes * MINUTE);
    return minutes;
  };
  truth.decoy("events", "older_outage", primary, { minutes: outage(42 * DAY, 90) });
  truth.plant("events", "outages", primary, { minutes: [outage(12 * DAY, 42), outage(10 * HOUR, 7)] });
  builder.org.store.connections.update(secondary, { operation: { opStatusChangedAt: undefined } });
  truth.decoy("events", "no_history", secondary);
}
