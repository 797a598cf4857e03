import type { Item } from "../../query/item.ts";
import { distinct } from "../../query/resource.ts";
import { isoWindow, type TimeWindow } from "../../query/time-window.ts";
import { type CloudEvent, isChange, isFailure } from "../../resources/events/model.ts";
import { type EventSearch, readChangeEvents } from "../../resources/events/search.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { groupBy, type NonEmpty } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { type Finding, sample, tally } from "../findings.ts";
import { defineInsight, SCOPE, type SentChange, text } from "../insight-tool.ts";
import { type Inventory, projectOf, type Scope, scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { eventWindowOf } from "../telemetry.ts";
import { examineSilent, MAY_BE_UNLOGGED } from "../unlogged.ts";

const MOST_SENT = 1000;
const SENT_LISTED = 15;
const EVENTS_LISTED = { many: 6, one: 40 };
// How far apart our journal and Fabric's log can date one change, allowing for clocks that differ.
const SAME_MOMENT_MS = 120_000;

const idOf = ({ subject }: CloudEvent) => subject.split("/").at(-1) ?? "";

/** Fabric logs a shared API key as one user. The journal knows which of those changes were the caller's. */
function journalEntryFor(event: CloudEvent, sent: SentChange[]): SentChange | undefined {
  const apart = ({ at }: SentChange) => Math.abs(Date.parse(at) - event.time);
  return sent
    .filter(
      (line) => event.user && line.state !== "rejected" && line.uuid === idOf(event) && apart(line) < SAME_MOMENT_MS,
    )
    .sort((a, b) => apart(a) - apart(b))[0];
}

function timelineOf(events: NonEmpty<CloudEvent>, sent: SentChange[], most: number): Finding {
  const [first] = events;
  const failure = events.findLast(isFailure);
  const users = distinct(...events.map(({ user }) => user));
  const timeline = events.slice(-most).map((event) => {
    const ours = journalEntryFor(event, sent);
    return {
      at: new Date(event.time).toISOString().replace(/\.\d+/, ""),
      by: event.user ?? "system",
      event: event.type.replace(/^\w+\./, ""),
      message: event.message,
      change_id: ours?.change_id,
      client: ours?.client,
    };
  });
  const earlier = events.length - timeline.length;
  const seeEarlier = earlier ? "Ask with `until` for its earlier events." : undefined;
  return {
    severity: failure ? "warning" : "info",
    kind: failure ? "failed_change" : users.length ? "user_change" : "system_change",
    about: {
      uuid: idOf(first),
      name: events.findLast(({ name }) => name)?.name,
      projectId: events.findLast(({ projectId }) => projectId)?.projectId,
    },
    part: first.subject,
    weight: (events.at(-1) ?? first).time,
    evidence: {
      resource: first.subject.split("/").at(-2),
      under: first.subject === first.owner ? undefined : first.owner,
      final_state: events.findLast(({ state }) => state)?.state,
      earlier: earlier ? { events: earlier, users } : undefined,
      timeline,
    },
    next: failure ? "fabric_check_health says whether it is still failing." : seeEarlier,
  };
}

/** Fabric refuses a search of events that names no project or subject. */
async function projectsToSearch(job: Job, inventory: Inventory | undefined): Promise<string[]> {
  const projects = await job.attempt(
    "projects, so only those with a connection, port or router were searched",
    job.estate.all(PROJECTS),
  );
  if (projects) return projects.map(({ uuid }) => uuid);
  const { all } = inventory ?? (await takeInventory(job, {}, { lists: ["ports", "routers"] }));
  const items = [...all.connections, ...(all.ports ?? []), ...(all.routers ?? [])];
  return [...new Set(items.flatMap(({ projectId }) => projectId ?? []))];
}

const LOGGED_LISTS = ["ports", "routers", "networks"] as const;

/** What is in scope, by the subject of its events. Dead rows count here: a deletion is a change. */
function itemsInScope({ all, covers }: Inventory): Map<string, Item> {
  const lists = Object.entries(all);
  return new Map(lists.flatMap(([list, rows = []]) => rows.filter(covers).map((row) => [`${list}/${row.uuid}`, row])));
}

async function readScope(job: Job, asked: Scope, window: TimeWindow) {
  const isNarrow = asked.metro !== undefined || asked.resource !== undefined;
  const inventory = isNarrow ? await takeInventory(job, asked, { lists: LOGGED_LISTS }) : undefined;
  const scope = inventory?.scope ?? { project_id: await projectOf(job, asked.project_id) };
  const members = inventory ? [...itemsInScope(inventory).keys()] : [];
  const projects = scope.resource ? [] : scope.project_id ? [scope.project_id] : await projectsToSearch(job, inventory);
  const searches = new Map<string, EventSearch>(projects.map((id) => [id, { projects: [id] }]));
  if (scope.resource) searches.set(scope.resource.uuid, { subjects: members });
  const found = await job.sweep(
    [...searches].map(([uuid, search]) => [uuid, { uuid, search }] as const),
    ({ uuid, search }) => job.attempt("events", readChangeEvents(job.estate, search, window), { uuid }),
  );
  const owners = new Set(members);
  const events = found.flatMap((log) => log?.events ?? []).filter(({ owner }) => !inventory || owners.has(owner));
  return {
    scope,
    inventory,
    isUnread: searches.size > 0 && found.every((log) => !log),
    notDownloaded: sum(found.map((log) => log?.notDownloaded ?? 0)),
    events: events.sort((a, b) => a.time - b.time),
    memberIds: members.map((member) => member.split("/")[1]),
  };
}

/** A wide scope is read only when it has no changes at all, since its lists can be far longer than its events. */
async function examineUnlogged(
  job: Job,
  asked: Scope,
  known: Inventory | undefined,
  changes: CloudEvent[],
  window: TimeWindow,
) {
  const isWorthReading = !known && changes.length === 0 && job.isWhole;
  const inventory = isWorthReading
    ? await job.attempt("resources", takeInventory(job, asked, { lists: LOGGED_LISTS }))
    : known;
  if (!inventory || !job.isWhole) {
    job.note(`${MAY_BE_UNLOGGED}. fabric_check_monitoring lists those.`);
    return undefined;
  }
  const logged = new Set(changes.map(({ owner }) => owner));
  const silent = [...itemsInScope(inventory)].flatMap(([subject, item]) => (logged.has(subject) ? [] : item));
  return examineSilent(job, silent, window);
}

export default defineInsight({
  name: "fabric_list_changes",
  title: "List changes",
  description: "Who changed what, failures first.",
  input: {
    ...SCOPE,
    since: text.optional().describe("ISO or 24h; default 7d"),
    until: text.optional(),
    user: text.optional(),
  },
  async run(job, { since = "7d", until, user, ...asked }, { sentChanges: journal }) {
    const window = eventWindowOf(job, since, until);
    const [{ scope, inventory, isUnread, notDownloaded, events, memberIds }, journalled = []] = await Promise.all([
      readScope(job, asked, window),
      journal && job.attempt("this server's journal", journal(window.from, MOST_SENT)),
    ]);
    const isByUser = ({ userNames }: CloudEvent) =>
      userNames.some((name) => name.toLowerCase().includes(user?.toLowerCase() ?? ""));
    const changes = events.filter(isChange);
    const timelines = [...groupBy(changes, ({ subject }) => subject).values()].filter(
      (own) => !user || own.some(isByUser),
    );

    if (user && job.isWhole && changes.length > 0 && timelines.length === 0)
      job.note("Nobody of that name made a change. counts.changes_by has the names as Fabric logs them.");
    const unlogged = isUnread ? undefined : await examineUnlogged(job, asked, inventory, changes, window);

    const inScope = new Set([...memberIds, ...events.map(idOf)]);
    const isUnscoped = !job.estate.scope.projects && scopeShown({ scope }) === "everything";
    const sent = journalled.filter(({ at, uuid }) => Date.parse(at) <= window.to && (isUnscoped || inScope.has(uuid)));
    if (journalled.length === MOST_SENT)
      job.note(`Only your latest ${MOST_SENT} changes through this server were matched.`);
    const noise = events.filter((event) => !isChange(event));
    const counts = {
      changes_by: tally(changes.map((event) => event.user ?? "system")),
      noise_not_listed: tally(noise.map(({ type }) => type.replace(/\.\w+$/, ""))),
      noise_not_downloaded: notDownloaded || undefined,
    };
    const head = {
      scope: scopeShown({ scope }),
      window: isoWindow(window),
      counts: isUnread ? undefined : counts,
      ...unlogged,
      sent_by_you_here: journal && sample(sent, SENT_LISTED),
    };
    const most = timelines.length === 1 ? EVENTS_LISTED.one : EVENTS_LISTED.many;
    const findings = timelines.map((own) => timelineOf(own, sent, most));
    return job.report(head, findings);
  },
});
