import { type BgpSession, sessionsOf } from "../analysis/bgp.ts";
import { type CloudEvent, eventOf } from "../analysis/events.ts";
import { chunks } from "../analysis/lists.ts";
import { type Series, seriesOf } from "../analysis/series.ts";
import { type Traffic, trafficOf } from "../analysis/traffic.ts";
import { badArgument } from "../estate/columns.ts";
import { MOST_VALUES } from "../estate/dialect.ts";
import { DAY_MS, instantOf, TIME_FORMS } from "../estate/time.ts";
import type { Named } from "./findings.ts";
import type { Job } from "./job.ts";

export interface Window {
  from: number;
  to: number;
}

/** Fabric searches the events of the last 89 days. The hour is for a cursor that is followed later. */
export const OLDEST_EVENT_MS = 89 * DAY_MS - 3_600_000;
const LONGEST_WINDOW_MS = 90 * DAY_MS - 60_000;

const iso = (time: number) => new Date(time).toISOString();
const leaf = (property: string, operator: string, values: string[]) => ({ property, operator, values });

export const windowShown = ({ from, to }: Window) => ({ from: iso(from), to: iso(to) });

export function windowOf({ now }: Job, since: string, until?: string): Window {
  const instant = (name: string, text: string) => {
    const time = instantOf(text, now);
    if (time === undefined) throw badArgument(`${name} must be ${TIME_FORMS}. It is now ${iso(now)}.`);
    return time;
  };
  const [from, to] = [instant("since", since), until ? Math.min(instant("until", until), now) : now];
  if (from >= to) throw badArgument(`since must be before ${until ? "until, and in the past" : "now"}.`);
  if (to - from > LONGEST_WINDOW_MS + 60_000) throw badArgument("The window can be at most 90 days long.");
  return { from: Math.max(from, to - LONGEST_WINDOW_MS), to };
}

/** The part of a window that Fabric still has events of. */
export function eventWindowOf(job: Job, since: string, until?: string): Window {
  const { from, to } = windowOf(job, since, until);
  const oldest = job.now - OLDEST_EVENT_MS;
  if (to <= oldest) throw badArgument("Fabric searches only the events of the last 89 days.");
  if (from < oldest) job.note("The window starts later than was asked: Fabric searches only the last 89 days.");
  return { from: Math.max(from, oldest), to };
}

/** Fabric takes one subject a search. The series come back by name. */
export async function readSeries(job: Job, subject: string, names: string[], { from, to }: Window) {
  const and = [
    leaf("/subject", "=", [`/fabric/v4/${subject}`]),
    leaf("/name", "IN", names),
    leaf("/dataPoints/endDateTime", "BETWEEN", [iso(from), iso(to)]),
  ];
  const all = await job.estate.scan({ operation: "searchMetrics", body: { filter: { and } } }, seriesOf);
  return new Map<string, Series>(all.map((series) => [series.name, series]));
}

const COUNTERS = {
  connection: ["aside", "zside"].map((side) => `packets_dropped_*_${side}_rateexceeded.count`),
  port: ["packets_dropped_*.count", "packets_erred_*.count"],
};

/** One request a link. Percentiles come from the samples, as Fabric does not document the reply of its summaries. */
export function readTraffic(job: Job, kind: "connection" | "port", link: Named, window: Window) {
  const names = ["bandwidth_*.usage", ...COUNTERS[kind]].flatMap((name) =>
    ["rx", "tx"].map((direction) => `equinix.fabric.${kind}.${name.replace("*", direction)}`),
  );
  const reading = readSeries(job, `${kind}s/${link.uuid}`, names, window);
  return job.attempt<Traffic>(
    `${kind} metrics`,
    reading.then((series) => trafficOf([...series.values()])),
    link,
  );
}

export function readSessions(job: Job, connection: Named): Promise<BgpSession[] | undefined> {
  const call = { operation: "getConnectionRoutingProtocols", path: { connectionId: connection.uuid } } as const;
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
export async function readEvents(job: Job, { projects = [], subjects = [], types }: EventSearch, window: Window) {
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
