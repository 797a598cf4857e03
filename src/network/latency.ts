import { percentile, type Series, valuesOf } from "../resources/metrics/model.ts";

const LATEST_SAMPLES = 3;
const SLOW_FACTOR = 1.25;
// Between nearby metros a rise of 25% is only noise, so a slow path must also have risen by this much.
const LEAST_RISE_MS = 2;
const STALE_MS = 2 * 3_600_000;

export interface Latency {
  nowMs: number;
  /** The lower quartile of the samples. An incident raises it only by lasting for most of the window. */
  baselineMs: number;
  /** When the present run of slow samples began. */
  slowSince?: number;
}

export const isSlow = (ms: number, baselineMs: number, factor = SLOW_FACTOR) =>
  ms > Math.max(baselineMs * factor, baselineMs + LEAST_RISE_MS);

/** The median of the last few samples, so that one outlier is no incident. Old samples say nothing about now. */
export function latestOf(series: Series | undefined, now: number): number | undefined {
  const recent = (series?.points ?? []).filter(({ time }) => time >= now - STALE_MS);
  return percentile(valuesOf(recent.slice(-LATEST_SAMPLES)), 50);
}

export function latencyOf(series: Series | undefined, now: number): Latency | undefined {
  const points = series?.points ?? [];
  const [nowMs, baselineMs] = [latestOf(series, now), percentile(valuesOf(points), 25)];
  if (nowMs === undefined || baselineMs === undefined) return undefined;
  if (!isSlow(nowMs, baselineMs)) return { nowMs, baselineMs };
  const lastSlow = points.findLastIndex(({ value }) => isSlow(value, baselineMs));
  const before = points.findLastIndex(({ value }, index) => index < lastSlow && !isSlow(value, baselineMs));
  return { nowMs, baselineMs, slowSince: points[before + 1]?.time };
}
