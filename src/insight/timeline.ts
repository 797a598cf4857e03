import { distinct } from "../query/resource.ts";
import { type CloudEvent, isChange, isFailure, SAME_MOMENT_MS, stateToldBy } from "../resources/events/model.ts";
import type { JsonRecord } from "../util/json.ts";
import type { NonEmpty } from "../util/lists.ts";
import type { Finding, InProject } from "./findings.ts";
import { timeText } from "./findings.ts";
import type { SentChange } from "./insight-tool.ts";

export const idOf = (subject: string) => subject.split("/").at(-1) ?? "";

export interface TimelineParts {
  /** The caller's changes through this server. */
  sent: SentChange[];
  /** What each update changed. */
  fields: Map<CloudEvent, JsonRecord>;
  /** How many changes are listed, and how many other events beside them. */
  most: number;
}

/** Fabric logs a shared API key as one user. The journal knows which of those changes were the caller's. */
function journalEntryFor({ user, subject, time }: CloudEvent, sent: SentChange[]): SentChange | undefined {
  const apart = ({ at }: SentChange) => Math.abs(Date.parse(at) - time);
  return sent
    .filter((line) => user && line.state !== "rejected" && line.uuid === idOf(subject) && apart(line) < SAME_MOMENT_MS)
    .sort((a, b) => apart(a) - apart(b))[0];
}

/** Without the events that repeat a state, as each step of a failing BGP handshake does. */
export function withoutRepeats(eventsOldestFirst: CloudEvent[]): CloudEvent[] {
  const states = new Map<string, string>();
  return eventsOldestFirst.filter((event) => {
    const told = stateToldBy(event);
    if (!told) return true;
    const key = `${event.subject} ${told.of}`;
    const isNews = states.get(key) !== told.state;
    states.set(key, told.state);
    return isNews;
  });
}

/** What happened to `subject`, oldest first. `resource` is its own record, if that has been read. */
export function timelineOf(
  subject: string,
  events: NonEmpty<CloudEvent>,
  { sent, fields, most }: TimelineParts,
  resource?: InProject,
): Finding {
  const changes = events.filter(isChange);
  // Each has its own allowance, so that a flapping session cannot push out the change that caused it.
  const listed = new Set([...changes.slice(-most), ...events.filter((event) => !isChange(event)).slice(-most)]);
  const timeline = events
    .filter((event) => listed.has(event))
    .map((event) => {
      const ours = journalEntryFor(event, sent);
      const changed = fields.get(event);
      return {
        at: timeText(event.time),
        by: event.user ?? "system",
        event: event.subject === subject ? event.type.replace(/^(?!\w+_(maintenance|session))\w+\./, "") : event.type,
        message: event.message,
        ...changed,
        change_id: ours?.change_id,
        client: ours?.client,
      };
    });
  const own = events.filter((event) => event.subject === subject);
  const owner = subject.split("/", 2).join("/");
  const hasFailure = changes.some(isFailure);
  const users = distinct(...changes.map(({ user }) => user));
  const earlier = events.length - timeline.length;
  const seeEarlier = earlier ? "Ask with `until` for its earlier events." : undefined;
  const kind = users.length ? "user_change" : changes.length ? "system_change" : "status_change";
  return {
    severity: hasFailure ? "warning" : "info",
    kind: hasFailure ? "failed_change" : kind,
    about: resource ?? {
      uuid: idOf(subject),
      name: own.findLast(({ name }) => name)?.name,
      projectId: own.findLast(({ projectId }) => projectId)?.projectId,
    },
    part: subject,
    weight: (events.at(-1) ?? events[0]).time,
    evidence: {
      resource: subject.split("/").at(-2),
      under: subject === owner ? undefined : owner,
      final_state: own.findLast(({ state }) => state)?.state,
      earlier: earlier ? { events: earlier, users } : undefined,
      timeline,
    },
    next: hasFailure ? "fabric_check_health says whether it is still failing." : seeEarlier,
  };
}
