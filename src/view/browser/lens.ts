import { groupBy } from "../../util/lists.ts";
import type { ViewLoad, ViewState } from "../data.ts";
import { STATE_NAMES, titleOf, worstFirst } from "../wording.ts";
import type { Drawn, EstateIndex } from "./estate-index.ts";
import { percent } from "./format.ts";

/** What the map's colours mean. Each state is a tone of the style sheet, so traffic borrows their names. */
export interface Lens {
  toneOf(item: Drawn): ViewState | undefined;
  statusOf(item: Drawn): string | undefined;
  names: Record<ViewState, string>;
}

export const HEALTH: Lens = { toneOf: ({ state }) => state, statusOf: ({ status }) => status, names: STATE_NAMES };

export const LOAD_TONES: Record<ViewLoad, ViewState> = {
  hot: "fault",
  normal: "up",
  idle: "pending",
  standby: "inactive",
  not_in_service: "inactive",
  unmeasured: "unknown",
  unreadable: "unknown",
};

export const carriesTraffic = ({ kind, state }: Drawn) => (kind === "connection" || kind === "port") && Boolean(state);

export const trafficLens = ({ readings }: EstateIndex): Lens => ({
  toneOf(item) {
    const reading = readings.get(item.id);
    if (!reading) return carriesTraffic(item) ? "unknown" : undefined;
    return reading.load !== "hot" && (reading.drops || reading.errors) ? "warning" : LOAD_TONES[reading.load];
  },
  statusOf(item) {
    const reading = readings.get(item.id);
    if (!reading) return carriesTraffic(item) ? "Not read" : undefined;
    return reading.p95Mbps !== undefined && item.mbps ? percent(reading.p95Mbps / item.mbps) : titleOf(reading.load);
  },
  names: {
    fault: "hot",
    warning: "losing packets",
    unknown: "unknown",
    pending: "idle",
    inactive: "standby or unused",
    up: "normal",
  },
});

/** How many there are of each tone, worst first. */
export function tonesIn(items: Drawn[], lens: Lens): { state: ViewState; count: number }[] {
  const tones = items.flatMap((item) => lens.toneOf(item) ?? []);
  return worstFirst([...groupBy(tones, String).values()].map((same) => ({ state: same[0], count: same.length })));
}

/** The tones that need a person's eye have a sign, so that colour is not the only difference. */
export const SIGNS: Partial<Record<ViewState, string>> = { fault: "×", warning: "!", unknown: "?" };

/** A bundle is drawn as its worst member that needs an eye. Otherwise it is up if any member is. */
export function toneOfAll(items: Drawn[], lens: Lens): ViewState | undefined {
  const tones = tonesIn(items, lens).map(({ state }) => state);
  return tones.find((tone) => SIGNS[tone]) ?? tones.at(-1);
}

export const summaryOf = (items: Drawn[], lens: Lens) =>
  tonesIn(items, lens)
    .map(({ state, count }) => `${count} ${lens.names[state]}`)
    .join(", ");
