import { callTo } from "../fabric/call.ts";
import { FINEST_INTERVAL, isAveraged, type Traffic, trafficOf } from "../network/traffic.ts";
import { badArgument } from "../query/columns.ts";
import { MOST_VALUES } from "../query/dialect.ts";
import { isRefused } from "../query/pager.ts";
import { type CloudEvent, eventOf } from "../resources/events/model.ts";
import { type Series, seriesOf } from "../resources/metrics/model.ts";
import { type BgpSession, sessionsOf } from "../resources/routing-protocols/model.ts";
import { chunks } from "../util/lists.ts";
import { DAY_MS, timeAdvice, timeOf } from "../util/time.ts";
import type { Named } from "./findings.ts";
import type { Job } from "./job.ts";

export interface TimeWindow {
  from: number;
  to: number;
}

/** Fabric searches the events of the last 89 days. The hour is for a cursor that is followed later. */
export const OLDEST_EVENT_MS = 89 * DAY_MS - 3_600_000;
const LONGEST_WINDOW_MS = 90 * DAY_MS - 60_000;

const iso = (time: number) => new Date(time).toISOString();
const leaf = (property: string, operator: string, values: string[]) => ({ property, operator, values });

export const windowShown = ({ from, to }: TimeWindow) => ({ from: iso(from), to: iso(to) });

export function windowOf({ now }: Job, since: string, until?: string): TimeWindow {
  const read = (name: string, text: string) => {
    const time = timeOf(text, now);
    if (time === undefined) throw badArgument(`${name} must be ${timeAdvice(text)}. It is now ${iso(now)}.`);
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

/** Fabric takes one subject a search. The series come back by name. */
export async function readSeries(
  job: Job,
  subject: string,
  names: string[],
  { from, to }: TimeWindow,
  interval?: string,
) {
  const and = [
    leaf("/subject", "=", [`/fabric/v4/${subject}`]),
    leaf("/name", "IN", names),
    leaf("/dataPoints/endDateTime", "BETWEEN", [iso(from), iso(to)]),
    ...(interval ? [leaf("/interval", "=", [interval])] : []),
  ];
  const all = await job.estate.scan({ operation: "searchMetrics", body: { filter: { and } } }, seriesOf);
  return new Map<string, Series>(all.map((series) => [series.name, series]));
}

type LinkKind = "connection" | "port";

const USAGE = "bandwidth_*.usage";
const COUNTERS = {
  connection: ["aside", "zside"].map((side) => `packets_dropped_*_${side}_rateexceeded.count`),
  port: ["packets_dropped_*.count", "packets_erred_*.count"],
};

const inBothDirections = (kind: LinkKind, names: string[]) =>
  names.flatMap((name) => ["rx", "tx"].map((direction) => `equinix.fabric.${kind}.${name.replace("*", direction)}`));

/** Percentiles come from the samples, as Fabric does not document the reply of its summaries. */
export function readTraffic(job: Job, kind: LinkKind, link: Named, window: TimeWindow) {
  const reading = readSeries(job, `${kind}s/${link.uuid}`, inBothDirections(kind, [USAGE, ...COUNTERS[kind]]), window);
  return job.attempt<Traffic>(
    `${kind} metrics`,
    reading.then((series) => trafficOf([...series.values()])),
    link,
  );
}

/**
 * Usage in 5-minute samples, for the last week of a window. Equinix does not document how long a window may be at that
 * interval, so if the week is refused or averaged all the same, the last day stands in.
 */
export async function readFineUsage(job: Job, kind: LinkKind, link: Named, { from, to }: TimeWindow) {
  const last = async (span: number, interval?: string) => {
    const window = { from: Math.max(from, to - span), to };
    const series = await readSeries(job, `${kind}s/${link.uuid}`, inBothDirections(kind, [USAGE]), window, interval);
    const { usage } = trafficOf([...series.values()]);
    return usage && !isAveraged(usage) ? usage : undefined;
  };
  const week = await last(7 * DAY_MS, FINEST_INTERVAL).catch((error) => {
    if (!isRefused(error)) throw error;
  });
  if (week) {
    if (to - from > 7 * DAY_MS) job.note("Bursts shorter than an hour were looked for in the last 7 days alone.");
    return week;
  }
  const day = await last(DAY_MS);
  job.note(
    day
      ? "For some links Fabric gave 5-minute samples of the last day alone, so earlier bursts are unknown."
      : "For some links Fabric gave no 5-minute samples, so bursts are unknown.",
  );
  return day;
}

export function readSessions(job: Job, connection: Named): Promise<BgpSession[] | undefined> {
  const call = callTo("getConnectionRoutingProtocols", { path: { connectionId: connection.uuid } });
  const reading = job.estate.scan(call, sessionsOf).then((sessions) => sessions.flat());
  return job.attempt("routing protocols", reading, connection);
}

export interface EventSearch {
  projects?: string[];
  /** Such as `ports/<uuid>`. What is filed under a subject is found with it. */
  subjects?: string[];
  types?: string[];
}

/** The events of these projects and of these subjects, oldest first. */
export async function readEvents(job: Job, { projects = [], subjects = [], types }: EventSearch, window: TimeWindow) {
  const addresses = subjects.map((subject) => `/fabric/v4/${subject}*`);
  const owners = [
    ...chunks(projects, MOST_VALUES).map((values) => leaf("/equinixproject", values[1] ? "IN" : "=", values)),
    ...chunks(addresses, MOST_VALUES).map((values) => leaf("/subject", "IN", values)),
  ];
  const rest = [
    leaf("/time", "BETWEEN", [iso(window.from), iso(window.to)]),
    ...(types ? [leaf("/type", "IN", types)] : []),
  ];
  const isAskedFor = ({ time, owner, projectId }: CloudEvent) =>
    time >= window.from &&
    time <= window.to &&
    (subjects.includes(owner) || (projectId === undefined ? projects.length > 0 : projects.includes(projectId)));
  const found = await Promise.all(
    owners.map((owner) =>
      job.estate.scan({ operation: "searchCloudEvents", body: { filter: { and: [owner, ...rest] } } }, eventOf),
    ),
  );
  const distinct = new Map(found.flat().map((event) => [event.id ?? event, event]));
  return [...distinct.values()].filter(isAskedFor).sort((a, b) => a.time - b.time);
}
