import { type Traffic, trafficOf } from "../network/traffic.ts";
import { trendOf } from "../network/trend.ts";
import { finestUsage, WEEK_MS } from "../network/usage.ts";
import { badArgument } from "../query/columns.ts";
import type { TimeWindow } from "../query/time-window.ts";
import { OLDEST_EVENT_MS } from "../resources/events/search.ts";
import { counterMetrics, type LinkKind, usageMetrics } from "../resources/metrics/model.ts";
import { readSeries } from "../resources/metrics/search.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import { sessionsOf } from "../resources/routing-protocols/search.ts";
import { quoted } from "../util/escape.ts";
import { byUuid } from "../util/lists.ts";
import { rounded } from "../util/numbers.ts";
import { DAY_MS, timeAdvice, timeOf } from "../util/time.ts";
import { type Named, timeText } from "./findings.ts";
import type { Job } from "./job.ts";

const LONGEST_WINDOW_MS = 90 * DAY_MS - 60_000;

export interface TrafficWindow extends TimeWindow {
  /** As it was asked for, such as `7d`. */
  name?: string;
}

export function windowOf({ now }: Job, since: string, until?: string): TimeWindow {
  const read = (name: string, text: string) => {
    const time = timeOf(text, now);
    if (time === undefined)
      throw badArgument(`${name} must be ${timeAdvice(text)}. It is now ${new Date(now).toISOString()}.`);
    return time;
  };
  const [from, to] = [read("since", since).start, until ? Math.min(read("until", until).end, now) : now];
  if (from >= to)
    throw badArgument(
      `since must be before ${until ? "until, and in the past" : "now"}. The window would run from ${timeText(from)} to ${timeText(to)}.`,
    );
  if (to - from > LONGEST_WINDOW_MS + 60_000) throw badArgument("The window can be at most 90 days long.");
  return { from: Math.max(from, to - LONGEST_WINDOW_MS), to };
}

/** The part of a window that Fabric still has events of. */
export function eventWindowOf(job: Job, since: string, until?: string): TimeWindow {
  const { from, to } = windowOf(job, since, until);
  // People say "yesterday" and "last month" for the period alone as often as for its start.
  if (!until && /^(yesterday|last\s+(week|month))$/i.test(since))
    job.note(`The window runs on to now. For ${quoted(since)} alone, give that as until too.`);
  const oldest = job.now - OLDEST_EVENT_MS;
  if (to <= oldest) throw badArgument("Fabric searches only the events of the last 89 days.");
  if (from < oldest) job.note("The window starts later than was asked: Fabric searches only the last 89 days.");
  return { from: Math.max(from, oldest), to };
}

export const largestFirst = <Link extends { bandwidthMbps?: number }>(links: readonly Link[]) =>
  links.toSorted((a, b) => (b.bandwidthMbps ?? 0) - (a.bandwidthMbps ?? 0));

/** A few minutes change little in a day or more of traffic, so a long window is known by its name and not its ends. */
function readUsage(job: Job, kind: LinkKind, link: Named, names: string[], window: TrafficWindow, interval?: string) {
  const { from, to, name = [from, to] } = window;
  const isLong = to - from >= DAY_MS;
  const key = ["traffic", link.uuid, names.length, isLong ? name : [from, to], interval];
  return job.estate.reuse({ key, kind: isLong ? "traffic" : "live", about: link.uuid }, async (estate) => {
    const series = await readSeries(estate, `${kind}s/${link.uuid}`, names, window, interval);
    const all = [...series.values()];
    const traffic = trafficOf(all);
    if (traffic.usage) traffic.usage.trend = trendOf(all);
    return traffic;
  });
}

/** Percentiles come from the samples, as Fabric does not document the reply of its summaries. */
export function readTraffic(job: Job, kind: LinkKind, link: Named, window: TrafficWindow) {
  const names = [...usageMetrics(kind), ...counterMetrics(kind)];
  return job.attempt(`${kind} metrics`, readUsage(job, kind, link, names, window), link);
}

/** Usage in 5-minute samples, for as much of a window's last week as Fabric gives them. */
export async function readFineUsage(job: Job, kind: LinkKind, link: Named, { from, to, name }: TrafficWindow) {
  const { usage, spanMs } = await finestUsage(async (span, interval) => {
    const window = { from: Math.max(from, to - span), to, name: name && `${span} ms of ${name}` };
    return (await readUsage(job, kind, link, usageMetrics(kind), window, interval)).usage;
  });
  if (!usage) job.note("For some links Fabric gave no 5-minute samples, so bursts are unknown.");
  else if (spanMs < WEEK_MS)
    job.note("For some links Fabric gave 5-minute samples of the last day alone, so earlier bursts are unknown.");
  else if (to - from > WEEK_MS) job.note("Bursts shorter than an hour were looked for in the last 7 days alone.");
  return usage;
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

/** The sessions of each connection by its id: `undefined` if they could not be read, and no entry if not read yet. */
export async function readAllSessions(job: Job, connections: readonly Named[], sweep = "sessions") {
  const read = async (connection: Named) => [connection.uuid, await readSessions(job, connection)] as const;
  return new Map(await job.sweep(byUuid(connections), read, sweep));
}
