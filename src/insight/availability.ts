import { type Present, type Span, spansIn } from "../network/availability.ts";
import { routerUuidOf } from "../network/links.ts";
import type { TimeWindow } from "../query/time-window.ts";
import type { Connection } from "../resources/connections/model.ts";
import { type CloudEvent, stateToldBy, type UpOrDown } from "../resources/events/model.ts";
import type { Port } from "../resources/ports/model.ts";
import { sum } from "../util/numbers.ts";
import { sample, timeText } from "./findings.ts";
import type { Job } from "./job.ts";
import { readSessions } from "./telemetry.ts";
import { onNoStream } from "./unlogged.ts";

const MOST_OUTAGES = 10;

const STATES: Record<string, UpOrDown> = { UP: "up", PARTIAL: "up", DOWN: "down", DISABLED: "down" };

/** Such as `1d 2h 5m` or `45s`. An outage's length is not rounded to hours, as people claim credits by it. */
function lengthText(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  const parts = { d: seconds / 86_400, h: (seconds / 3600) % 24, m: (seconds / 60) % 60, s: seconds % 60 };
  const texts = Object.entries(parts).flatMap(([unit, count]) => (count >= 1 ? `${Math.floor(count)}${unit}` : []));
  return texts.join(" ") || "0s";
}

const lengthOf = ({ from, to }: TimeWindow) => to - from;

function figuresOf(spans: Span[], now: number) {
  const having = (state: UpOrDown) => spans.filter((span) => span.state === state);
  const [up, down, unknown] = [having("up"), having("down"), having("unknown")];
  // Rounded down, so that a short outage never reads as 100.
  const percent = Math.floor((100_000 * sum(up.map(lengthOf))) / sum(spans.map(lengthOf))) / 1000;
  const shown = (span: Span) => ({
    from: timeText(span.from),
    until: span.to === now ? "now" : timeText(span.to),
    length: lengthText(lengthOf(span)),
  });
  const longest = (some: Span[]) => some.toSorted((a, b) => lengthOf(b) - lengthOf(a)).map(shown);
  return {
    percent: unknown.length ? "unknown" : percent,
    percent_at_least: unknown.length && up.length ? percent : undefined,
    down_for: down.length ? lengthText(sum(down.map(lengthOf))) : undefined,
    outages: up.length || down.length ? sample(longest(down), MOST_OUTAGES) : undefined,
    not_covered: unknown.length ? sample(longest(unknown), MOST_OUTAGES) : undefined,
  };
}

/**
 * The availability of a link, and of each BGP session on it. `reading` gives its status events up to the present, since
 * the state at the start of a window is told by an earlier event.
 */
export async function availabilityOf(
  job: Job,
  link: Connection | Port,
  asked: TimeWindow,
  reading: Promise<CloudEvent[] | undefined>,
) {
  const window = { from: Math.max(asked.from, Date.parse(link.changeLog.createdAt ?? "") || 0), to: asked.to };
  if (window.from >= window.to) return undefined;
  const isRouted = "a" in link && !link.dead && routerUuidOf(link);
  const [events, sessions = []] = await Promise.all([reading, isRouted ? readSessions(job, link) : []]);
  // Streams matter only where the last event is the only sign of how long the present state has lasted.
  const restsOnEvents = events?.length && !(link.operationalSince && sessions.every(({ since }) => since));
  const unattached = restsOnEvents ? await onNoStream(job, [link]) : undefined;
  const told = (events ?? []).flatMap((event) => {
    const status = stateToldBy(event);
    return status ? { ...status, time: event.time } : [];
  });
  const figuresFor = (of: string, status = "", since = "") => {
    const present: Present = {
      state: (!link.dead && STATES[status.toUpperCase()]) || "unknown",
      since: Date.parse(since) || undefined,
      isLogged: unattached?.length === 0,
    };
    const own = told.filter((change) => change.of === of);
    return figuresOf(spansIn(window, own, present), job.now);
  };
  const figures = {
    link: figuresFor("a" in link ? "connection" : "port", link.operationalStatus, link.operationalSince),
    ...Object.fromEntries(
      sessions.map(({ family, state, since }) => [`bgp_ipv${family}`, figuresFor(`bgp_ipv${family}`, state, since)]),
    ),
  };
  if (Object.values(figures).some(({ not_covered }) => not_covered))
    job.note("Fabric has no record of whether it was up in not_covered, so its availability there is unknown.");
  return { counted_from: window.from > asked.from ? timeText(window.from) : undefined, ...figures };
}
