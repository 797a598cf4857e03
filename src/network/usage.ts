// Reading a link's traffic finely enough to see its bursts.
import type { Estate } from "../query/estate.ts";
import { isRefused } from "../query/pager.ts";
import { usageMetrics } from "../resources/metrics/model.ts";
import { readSeries } from "../resources/metrics/search.ts";
import { DAY_MS } from "../util/time.ts";
import { FINEST_INTERVAL, isAveraged, trafficOf, type Usage, worseOf } from "./traffic.ts";

export const WEEK_MS = 7 * DAY_MS;

/**
 * Usage in 5-minute samples, for the last week. Equinix does not document how long a window may be at that interval, so
 * if the week is refused or averaged all the same, the last day is read instead.
 */
export async function finestUsage(readLast: (spanMs: number, interval?: string) => Promise<Usage | undefined>) {
  const ifFine = (usage: Usage | undefined) => (usage && !isAveraged(usage) ? usage : undefined);
  const week = await readLast(WEEK_MS, FINEST_INTERVAL).then(ifFine, (error) => {
    if (!isRefused(error)) throw error;
  });
  return week ? { usage: week, spanMs: WEEK_MS } : { usage: ifFine(await readLast(DAY_MS)), spanMs: DAY_MS };
}

/** A connection's usage over the last day or more. A few minutes change little in it, so a job may reuse it. */
export function readLastUsage(estate: Estate, uuid: string, now: number, spanMs: number, interval?: string) {
  return estate.reuse({ key: ["last usage", uuid, spanMs, interval], kind: "traffic", about: uuid }, async (source) => {
    const window = { from: now - spanMs, to: now };
    const series = await readSeries(source, `connections/${uuid}`, usageMetrics("connection"), window, interval);
    return trafficOf([...series.values()]).usage;
  });
}

/** A connection's last week, bursts included as far as Fabric shows them. It is absent if Fabric has no samples. */
export async function readWeekOfUsage(estate: Estate, uuid: string, now: number): Promise<Usage | undefined> {
  const readLast = (spanMs: number, interval?: string) => readLastUsage(estate, uuid, now, spanMs, interval);
  const [week, { usage: fine }] = await Promise.all([readLast(WEEK_MS), finestUsage(readLast)]);
  return week && fine ? worseOf(week, fine) : (week ?? fine);
}
