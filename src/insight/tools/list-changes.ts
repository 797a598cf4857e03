import { type Focus, type Inventory, projectOf, type Scope } from "../../network/inventory.ts";
import type { Item } from "../../query/item.ts";
import { isoWindow, type TimeWindow } from "../../query/time-window.ts";
import { type CloudEvent, isChange } from "../../resources/events/model.ts";
import { type EventSearch, readChangeEvents } from "../../resources/events/search.ts";
import { PROJECTS } from "../../resources/projects/search.ts";
import { groupBy } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { changedFields } from "../changed-fields.ts";
import { sample, tally } from "../findings.ts";
import { defineInsight, SCOPE, text } from "../insight-tool.ts";
import { scopeShown, takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { readStatusHistory } from "../status-history.ts";
import { eventWindowOf, windowOf } from "../telemetry.ts";
import { idOf, timelineOf, withoutRepeats } from "../timeline.ts";
import { examineSilent, MAY_BE_UNLOGGED } from "../unlogged.ts";

const MOST_SENT = 1000;
const SENT_LISTED = 15;
const EVENTS_LISTED = { many: 6, one: 40 };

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

async function readScope(job: Job, asked: Scope, window: TimeWindow, wholeWindow: TimeWindow) {
  const isNarrow = asked.metro !== undefined || asked.resource !== undefined;
  const inventory = isNarrow ? await takeInventory(job, asked, { lists: LOGGED_LISTS }) : undefined;
  const scope = inventory?.scope ?? { project_id: await projectOf(job, asked.project_id) };
  const members = inventory ? [...itemsInScope(inventory).keys()] : [];
  const projects = scope.resource ? [] : scope.project_id ? [scope.project_id] : await projectsToSearch(job, inventory);
  const searches = new Map<string, EventSearch>(projects.map((id) => [id, { projects: [id] }]));
  if (scope.resource) searches.set(scope.resource.uuid, { subjects: members });
  const [found, history] = await Promise.all([
    job.sweep(
      [...searches].map(([uuid, search]) => [uuid, { uuid, search }] as const),
      ({ uuid, search }) => job.attempt("events", readChangeEvents(job.estate, search, window), { uuid }),
    ),
    inventory && scope.resource && readStatusHistory(job, inventory, window, wholeWindow),
  ]);
  const owners = new Set(members);
  const events = found.flatMap((log) => log?.events ?? []).filter(({ owner }) => !inventory || owners.has(owner));
  return {
    scope,
    inventory,
    history,
    isUnread: searches.size > 0 && found.every((log) => !log),
    notDownloaded: sum(found.map((log) => log?.notDownloaded ?? 0)),
    events: events.sort((a, b) => a.time - b.time),
    memberIds: members.map((member) => member.split("/")[1]),
  };
}

/** Each changed thing has a timeline of its own. */
const timelinesOfMany = (changes: CloudEvent[]) => groupBy(changes, ({ subject }) => subject);

/** A question about one resource: what lies under a connection, and the ports that it is on, join its own timeline. */
function timelinesAround(focus: Focus, changes: CloudEvent[], statuses: CloudEvent[]) {
  const events = withoutRepeats([...changes, ...statuses].sort((a, b) => a.time - b.time));
  return groupBy(events, ({ owner }) => (focus.kind === "connection" ? `connections/${focus.uuid}` : owner));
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
  description: "Who changed which field. With resource: what happened to it, its outages and availability.",
  input: {
    ...SCOPE,
    since: text.optional().describe("ISO, 24h, yesterday or last month (UTC); default 7d"),
    until: text.optional().describe("Inclusive; default now"),
    user: text.optional(),
  },
  async run(job, { since = "7d", until, user, ...asked }, { sentChanges: journal }) {
    const window = eventWindowOf(job, since, until);
    const [{ scope, inventory, history, isUnread, notDownloaded, events, memberIds }, journalled = []] =
      await Promise.all([
        readScope(job, asked, window, windowOf(job, since, until)),
        journal && job.attempt("this server's journal", journal(window.from, MOST_SENT)),
      ]);
    const isByUser = ({ userNames }: CloudEvent) =>
      userNames.some((name) => name.toLowerCase().includes(user?.toLowerCase() ?? ""));
    const changes = events.filter(isChange);
    const bySubject = scope.resource
      ? timelinesAround(scope.resource, changes, history?.events ?? [])
      : timelinesOfMany(changes);
    const timelines = [...bySubject].filter(([, own]) => !user || own.some(isByUser));
    const shown = new Set(timelines.map(([subject]) => subject));

    if (user && job.isWhole && changes.length > 0 && timelines.length === 0)
      job.note("Nobody of that name made a change. counts.changes_by has the names as Fabric logs them.");
    const [unlogged, fields] = await Promise.all([
      isUnread ? undefined : examineUnlogged(job, asked, inventory, changes, window),
      changedFields(
        job,
        changes.filter(({ subject, owner }) => shown.has(scope.resource ? owner : subject)),
      ),
    ]);

    const inScope = new Set([...memberIds, ...events.map(({ subject }) => idOf(subject))]);
    const isUnscoped = !job.estate.scope.projects && scopeShown({ scope }) === "everything";
    const sent = journalled.filter(({ at, uuid }) => Date.parse(at) <= window.to && (isUnscoped || inScope.has(uuid)));
    if (journalled.length === MOST_SENT)
      job.note(`Only your latest ${MOST_SENT} changes through this server were matched.`);
    const inTimelines = new Set(history?.events.map(({ id }) => id));
    const noise = events.filter((event) => !isChange(event) && !inTimelines.has(event.id));
    const counts = {
      changes_by: tally(changes.map((event) => event.user ?? "system")),
      noise_not_listed: tally(noise.map(({ type }) => type.replace(/\.\w+$/, ""))),
      noise_not_downloaded: (!history && notDownloaded) || undefined,
    };
    const head = {
      scope: scopeShown({ scope }),
      window: isoWindow(window),
      availability: history?.availability,
      counts: isUnread ? undefined : counts,
      ...unlogged,
      sent_by_you_here: journal && sample(sent, SENT_LISTED),
    };
    const most = job.most(timelines.length === 1 ? EVENTS_LISTED.one : EVENTS_LISTED.many);
    const records = inventory && itemsInScope(inventory);
    const findings = timelines.map(([subject, own]) =>
      timelineOf(subject, own, { sent, fields, most }, records?.get(subject)),
    );
    return job.report(head, findings);
  },
});
