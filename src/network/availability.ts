// When a link or a BGP session was up, from its status events and its present state. Time that neither accounts for is
// unknown, and never counts as up.

import type { TimeWindow } from "../query/time-window.ts";
import { SAME_MOMENT_MS, type UpOrDown } from "../resources/events/model.ts";

export interface StateChange {
  time: number;
  state: UpOrDown;
}

export interface Present {
  state: UpOrDown;
  /** When the resource's own record says that it last went up or down. */
  since?: number;
  /** Whether Fabric is known to log its events now. */
  isLogged: boolean;
}

export interface Span extends TimeWindow {
  state: UpOrDown;
}

/** The events, and what the present state adds to them or takes from them. */
function withPresent(events: StateChange[], { state, since, isLogged }: Present): StateChange[] {
  const last = events.at(-1);
  const doubted: StateChange[] = last ? [...events.slice(0, -1), { time: last.time, state: "unknown" }] : [];
  // A change that has no event shows that events are missing, so the last one cannot be taken to have held until then.
  if (since !== undefined && (!last || since > last.time + SAME_MOMENT_MS)) return [...doubted, { time: since, state }];
  return last?.state === state && (since !== undefined || isLogged) ? events : doubted;
}

/** A link that comes up twice in a row was down in between at a time that was not logged, unless its record says not. */
function withGaps(events: StateChange[], { since = Infinity }: Present): StateChange[] {
  return events.map(({ time, state }, index) => {
    const next = events[index + 1];
    const hasGap = state === "up" && next?.state === "up" && Math.min(next.time, since) > time + SAME_MOMENT_MS;
    return { time, state: hasGap ? "unknown" : state };
  });
}

/** Spans that cover the whole window, oldest first. `events` are oldest first, and go on to the present. */
export function spansIn(window: TimeWindow, events: StateChange[], present: Present): Span[] {
  const all: StateChange[] = [
    { time: -Infinity, state: "unknown" },
    ...withPresent(withGaps(events, present), present),
  ];
  const changes = all.filter(({ state }, index) => state !== all[index - 1]?.state);
  return changes
    .map(({ time, state }, index) => ({
      state,
      from: Math.max(time, window.from),
      to: Math.min(changes[index + 1]?.time ?? Infinity, window.to),
    }))
    .filter(({ from, to }) => from < to);
}
