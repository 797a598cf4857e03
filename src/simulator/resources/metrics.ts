import { numberAt, pick, type Row, textAt, uuidOf } from "../json.ts";
import { DAY, HOUR, iso, MINUTE } from "../state/clock.ts";
import type { Organisation } from "../state/organisation.ts";
import { noise, seedOf } from "../state/random.ts";
import { isLive } from "./connections.ts";
import { METRO_CODES, usualLatency } from "./metros.ts";

export type Measured = "connections" | "ports" | "metros";

export interface Window {
  from: number;
  to: number;
  /** Chosen from the window's length when absent. */
  interval?: string;
  lastOnly?: boolean;
}

/** Nothing is stored: each value follows from the seed, the resource and the time. */
interface Series {
  unit: string;
  /** The sample that ends at `time` and is `step` long. */
  valueAt(time: number, step: number): number;
}

export const SLOWDOWN = 2.5;
const STEPS: Record<string, number> = { PT5M: 5 * MINUTE, PT1H: HOUR, P1D: DAY };
const BURST_MS = 15 * MINUTE;
const MAX_POINTS = 2500;
const SUMMARY_INTERVAL = "PT0M";

/** How much of a sample falls in a burst. A sample of an hour or a day is a mean, and so hides the burst's height. */
const burstShare = (time: number, step: number) =>
  step < HOUR ? Number((time - step) % HOUR < BURST_MS) : BURST_MS / HOUR;

function trafficSeries(org: Organisation, kind: "connection" | "port", row: Row): Record<string, Series> {
  const seed = seedOf(uuidOf(row));
  const { load = 0.18 + 0.2 * noise(seed, 0), bursts, dropping, erring, unmeasured } = org.traffic.get(row) ?? {};
  const capacity = 1e6 * (org.traffic.get(row)?.capacityMbps ?? numberAt(row, "/bandwidth"));
  if (unmeasured || !(kind === "port" ? row.state === "ACTIVE" : isLive(row))) return {};

  // A daily wave. Samples taken at midnight follow a weekly one, so that a sample a day still meets the peaks.
  const busyness = (time: number) =>
    0.78 +
    0.19 * Math.sin((2 * Math.PI * time) / (Number.isInteger(time / DAY) ? 7 * DAY : DAY) + (seed % 7)) +
    0.03 * noise(seed, time / MINUTE);
  const counter = (on?: boolean): Series => ({
    unit: "packets",
    valueAt: (time) => (on ? Math.ceil(400 * busyness(time)) : 0),
  });
  const series: Record<string, Series> = {};
  for (const direction of ["rx", "tx"]) {
    const busier = (direction === "rx") === (seed % 2 === 0);
    const peak = capacity * load * (busier ? 1 : 0.6);
    const burst = busier && bursts !== undefined ? capacity * bursts : undefined;
    const usage: Series = {
      unit: "bit/s",
      valueAt(time, step) {
        const share = burst === undefined ? 0 : burstShare(time, step);
        return Math.round(peak * busyness(time) * (1 - share) + (burst ?? 0) * share);
      },
    };
    const named: Record<string, Series> =
      kind === "port"
        ? {
            [`packets_erred_${direction}.count`]: counter(erring && busier),
            [`packets_dropped_${direction}.count`]: counter(dropping && busier),
          }
        : {
            [`bandwidth_${direction}.usage_summary`]: usage,
            [`byte_${direction}.count`]: {
              unit: "By",
              valueAt: (time, step) => Math.round((usage.valueAt(time, step) * 300) / 8),
            },
            [`packets_dropped_${direction}_aside_rateexceeded.count`]: counter(dropping && busier),
            [`packets_dropped_${direction}_zside_rateexceeded.count`]: counter(false),
          };
    named[`bandwidth_${direction}.usage`] = usage;
    for (const [name, each] of Object.entries(named)) series[`equinix.fabric.${kind}.${name}`] = each;
  }
  return series;
}

function latencySeries(org: Organisation, from: string): Record<string, Series> {
  const series: Record<string, Series> = {};
  for (const to of METRO_CODES.filter((code) => code !== from)) {
    const usual = usualLatency(from, to);
    const slowSince = org.slowSince.get(`${from}_${to}`) ?? Infinity;
    const around = (level: number, slowLevel: number): Series => ({
      unit: "ms",
      valueAt: (time) =>
        Number(((time >= slowSince ? slowLevel : level) * (0.99 + 0.02 * noise(org.seed, time / MINUTE))).toFixed(2)),
    });
    const name = `equinix.fabric.metro.${from}_${to}`.toLowerCase();
    series[`${name}.latency`] = around(usual, usual * SLOWDOWN);
    series[`${name}.jitter_avg`] = around(0.2, 4);
  }
  return series;
}

function sampleTimes({ from, to, interval, lastOnly }: Window): { interval: string; times: number[] } {
  const automatic = to - from <= DAY + HOUR ? "PT5M" : to - from <= 31 * DAY ? "PT1H" : "P1D";
  const chosen = lastOnly ? "PT5M" : (Object.keys(STEPS).find((name) => name === interval) ?? automatic);
  const step = STEPS[chosen] ?? DAY;
  const last = Math.floor(to / step) * step;
  const length = lastOnly ? 1 : Math.min(MAX_POINTS, Math.max(0, Math.floor((last - from) / step) + 1));
  return { interval: chosen, times: Array.from({ length }, (_, index) => last - (length - 1 - index) * step) };
}

const recentStamps = new Map<string, string[]>();

/** Formatting is the dearest part of a long series, and a sweep asks for the same few windows again and again. */
function stampsOf(times: number[]): string[] {
  const key = `${times[0]} ${times.at(-1)} ${times.length}`;
  if (recentStamps.size > 8) recentStamps.clear();
  const stamps = recentStamps.get(key) ?? times.map(iso);
  recentStamps.set(key, stamps);
  return stamps;
}

export function summarise(values: number[]): { mean: number; max: number } {
  return { mean: values.reduce((sum, value) => sum + value, 0) / values.length, max: Math.max(...values) };
}

/** The metrics of one resource whose names are wanted. */
export function measure(
  org: Organisation,
  kind: Measured,
  row: Row,
  wanted: (name: string) => boolean,
  window: Window,
): Row[] {
  const all =
    kind === "metros"
      ? latencySeries(org, textAt(row, "/code"))
      : trafficSeries(org, kind === "ports" ? "port" : "connection", row);
  const { interval, times } = sampleTimes(window);
  const resource = pick(row, "href", "uuid", "code", "type", "state", "name");

  return Object.entries(all).flatMap(([name, { unit, valueAt }]): Row[] => {
    const isSummary = name.endsWith("_summary");
    if (!wanted(name) || times.length === 0 || (isSummary && window.interval !== SUMMARY_INTERVAL)) return [];
    const values = times.map((time) => valueAt(time, STEPS[interval] ?? DAY));
    const summary = summarise(values);
    if (isSummary) {
      const p95 = values.toSorted((a, b) => a - b)[Math.ceil(0.95 * values.length) - 1];
      return [
        {
          type: "SUMMARY",
          name,
          unit,
          interval: SUMMARY_INTERVAL,
          resource,
          summary: { ...summary, p95 },
          datapoints: [],
        },
      ];
    }
    const datapoints = stampsOf(times).map((endDateTime, index) => ({ endDateTime, value: values[index] }));
    return [{ type: name.endsWith(".count") ? "SUM" : "GAUGE", name, unit, interval, resource, summary, datapoints }];
  });
}
