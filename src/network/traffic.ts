import {
  DIRECTIONS,
  type Direction,
  percentile,
  type Series,
  usageSeriesIn,
  valuesOf,
} from "../resources/metrics/model.ts";
import { sum } from "../util/numbers.ts";
import type { Trend } from "./trend.ts";

export const HOT_SHARE = 0.8;
const IDLE_SHARE = 0.01;
const IDLE_MBPS = 10;

export interface Usage {
  /** Of the busier direction. */
  p95Mbps: number;
  direction: Direction;
  peakMbps: number;
  p95ByDirection: Partial<Record<Direction, number>>;
  interval?: string;
  /** From the first sample to the last, which is less than the window if metrics began late or stopped. */
  measuredMs: number;
  /** The samples behind these figures, for a chart. Only an insight tool's readings keep it. */
  trend?: Trend;
}

/** Whatever Fabric has no samples of is absent. */
export interface Traffic {
  usage?: Usage;
  drops?: number;
  errors?: number;
}

function usageOf(all: Series[]): Usage | undefined {
  const measured = DIRECTIONS.flatMap((direction) => {
    const series = usageSeriesIn(all, direction);
    const values = valuesOf(series?.points ?? []);
    const [p95, highest] = [percentile(values, 95), percentile(values, 100)];
    if (p95 === undefined || highest === undefined) return [];
    // Usage is in bit/s, and bandwidth in Mbps.
    const peakMbps = Math.max(highest, series?.max ?? 0) / 1e6;
    const measuredMs = (series?.points.at(-1)?.time ?? 0) - (series?.points[0]?.time ?? 0) || 0;
    return [{ direction, p95Mbps: p95 / 1e6, peakMbps, interval: series?.interval, measuredMs }];
  });
  const [busier] = measured.sort((a, b) => b.p95Mbps - a.p95Mbps);
  return (
    busier && {
      ...busier,
      peakMbps: Math.max(...measured.map(({ peakMbps }) => peakMbps)),
      p95ByDirection: Object.fromEntries(measured.map(({ direction, p95Mbps }) => [direction, p95Mbps])),
    }
  );
}

export function trafficOf(all: Series[]): Traffic {
  const total = (part: string) => {
    const values = all.filter(({ name }) => name.includes(part)).flatMap(({ points }) => valuesOf(points));
    return values.length ? sum(values) : undefined;
  };
  return { usage: usageOf(all), drops: total("packets_dropped"), errors: total("packets_erred") };
}

export const FINEST_INTERVAL = "PT5M";
const SAMPLES_AVERAGED: Record<string, number> = { PT1H: 12, P1D: 288 };

/** Fabric gives a long window as hourly or daily means. */
export const isAveraged = ({ interval = "" }: Usage) => /[HD]$/.test(interval);

/** Whether the means are high enough that one of the samples behind them could be hot. */
export function mayHideBursts(usage: Usage, capacityMbps: number): boolean {
  const samples = SAMPLES_AVERAGED[usage.interval ?? ""] ?? Number.POSITIVE_INFINITY;
  return isAveraged(usage) && usage.peakMbps * samples > HOT_SHARE * capacityMbps;
}

/** The worse of two readings of one link: one over the whole window, and one in finer samples over its last days. */
export function worseOf(whole: Usage, fine: Usage): Usage {
  const p95Of = (direction: Direction) =>
    [whole, fine].flatMap(({ p95ByDirection }) => p95ByDirection[direction] ?? []);
  const measured = DIRECTIONS.filter((direction) => p95Of(direction).length > 0);
  return {
    ...(whole.p95Mbps > fine.p95Mbps ? whole : fine),
    peakMbps: Math.max(whole.peakMbps, fine.peakMbps),
    p95ByDirection: Object.fromEntries(measured.map((direction) => [direction, Math.max(...p95Of(direction))])),
  };
}

export type Load = "hot" | "idle" | "normal" | "unmeasured";

export function loadOf(usage: Usage | undefined, capacityMbps: number | undefined): Load {
  if (!usage || !capacityMbps) return "unmeasured";
  if (usage.p95Mbps > HOT_SHARE * capacityMbps) return "hot";
  // One quiet direction says nothing about the other.
  const isQuiet = usage.peakMbps < Math.min(IDLE_SHARE * capacityMbps, IDLE_MBPS);
  return !isQuiet ? "normal" : hasBothDirections(usage) ? "idle" : "unmeasured";
}

export const hasBothDirections = (usage: Usage) => DIRECTIONS.every((direction) => direction in usage.p95ByDirection);

/** A quiet leg of a service that is carried on another leg is its standby, and not idle. */
export const isCarried = (loadsOfLegs: readonly string[]) =>
  loadsOfLegs.some((load) => load === "hot" || load === "normal");

/** What redundant legs carry together, and the room that is left once the largest has failed. */
export function failoverOf(legs: { usage: Usage; capacityMbps: number }[]): { loadMbps: number; roomMbps: number } {
  const capacities = legs.map(({ capacityMbps }) => capacityMbps);
  const loads = DIRECTIONS.map((direction) => sum(legs.map(({ usage }) => usage.p95ByDirection[direction] ?? 0)));
  return { loadMbps: Math.max(...loads), roomMbps: sum(capacities) - Math.max(...capacities) };
}
