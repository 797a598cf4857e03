import { FINEST_INTERVAL, isAveraged, type Traffic, trafficOf } from "../network/traffic.ts";
import { badArgument } from "../query/columns.ts";
import { isRefused } from "../query/pager.ts";
import type { TimeWindow } from "../query/time-window.ts";
import { OLDEST_EVENT_MS } from "../resources/events/search.ts";
import { counterMetrics, type LinkKind, type Series, usageMetrics } from "../resources/metrics/model.ts";
import { readSeries } from "../resources/metrics/search.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import { sessionsOf } from "../resources/routing-protocols/search.ts";
import { rounded } from "../util/numbers.ts";
import { DAY_MS, timeAdvice, timeOf } from "../util/time.ts";
import type { Named } from "./findings.ts";
import type { Job } from "./job.ts";

const LONGEST_WINDOW_MS = 90 * DAY_MS - 60_000;

export function windowOf({ now }: Job, since: string, until?: string): TimeWindow {
  const read = (name: string, text: string) => {
    const time = timeOf(text, now);
    if (time === undefined)
      throw badArgument(`${name} must be ${timeAdvice(text)}. It is now ${new Date(now).toISOString()}.`);
    return time;
  };
  const [from, to] = [read("since", since).start, until ? Math.min(read("until", until).end, now) : now];
  if (from >= to) throw badArgument(`since must be before ${until ? "until, and in the past" : "now"}.`);
  if (to - from > LONGEST_WINDOW_MS + 60_000) throw badArgument("The window can be at most 90 days long.");
  return { from: Math.max(from, to - LONGEST_WINDOW_MS), to };
}

/** The part of a window that Fabric still has events of. */
export function eventWindowOf(job: Job, since: string, until?: string): TimeWindow {
  const { from, to } = windowOf(job, since, until);
  const oldest = job.now - OLDEST_EVENT_MS;
  if (to <= oldest) throw badArgument("Fabric searches only the events of the last 89 days.");
  if (from < oldest) job.note("The window starts later than was asked: Fabric searches only the last 89 days.");
  return { from: Math.max(from, oldest), to };
}

const trafficIn = (series: Map<string, Series>) => trafficOf([...series.values()]);

/** Percentiles come from the samples, as Fabric does not document the reply of its summaries. */
export function readTraffic(job: Job, kind: LinkKind, link: Named, window: TimeWindow) {
  const names = [...usageMetrics(kind), ...counterMetrics(kind)];
  const reading = readSeries(job.estate, `${kind}s/${link.uuid}`, names, window);
  return job.attempt(`${kind} metrics`, reading.then(trafficIn), link);
}

/**
 * Usage in 5-minute samples, for the last week of a window. Equinix does not document how long a window may be at that
 * interval, so if the week is refused or averaged all the same, the last day is read instead.
 */
export async function readFineUsage(job: Job, kind: LinkKind, link: Named, { from, to }: TimeWindow) {
  const readLast = async (span: number, interval?: string) => {
    const window = { from: Math.max(from, to - span), to };
    const series = await readSeries(job.estate, `${kind}s/${link.uuid}`, usageMetrics(kind), window, interval);
    const { usage } = trafficIn(series);
    return usage && !isAveraged(usage) ? usage : undefined;
  };
  const week = await readLast(7 * DAY_MS, FINEST_INTERVAL).catch((error) => {
    if (!isRefused(error)) throw error;
  });
  if (week) {
    if (to - from > 7 * DAY_MS) job.note("Bursts shorter than an hour were looked for in the last 7 days alone.");
    return week;
  }
  const day = await readLast(DAY_MS);
  job.note(
    day
      ? "For some links Fabric gave 5-minute samples of the last day alone, so earlier bursts are unknown."
      : "For some links Fabric gave no 5-minute samples, so bursts are unknown.",
  );
  return day;
}

export function usageShown({ bandwidthMbps }: { bandwidthMbps?: number }, traffic: Traffic | undefined) {
  const share = (mbps?: number) =>
    mbps !== undefined && bandwidthMbps ? rounded((100 * mbps) / bandwidthMbps) : undefined;
  return {
    bandwidth_mbps: bandwidthMbps,
    p95_percent: share(traffic?.usage?.p95Mbps),
    peak_percent: share(traffic?.usage?.peakMbps),
    drops: traffic?.drops,
    errors: traffic?.errors,
  };
}

export function readSessions(job: Job, connection: Named): Promise<BgpSession[] | undefined> {
  return job.attempt("routing protocols", sessionsOf(job.estate, connection.uuid), connection);
}
