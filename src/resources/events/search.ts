import { callTo } from "../../fabric/call.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { MOST_VALUES } from "../../query/dialect.ts";
import type { Estate } from "../../query/estate.ts";
import type { Leaf } from "../../query/resource.ts";
import { during, type TimeWindow } from "../../query/time-window.ts";
import { chunks } from "../../util/lists.ts";
import { sum } from "../../util/numbers.ts";
import { DAY_MS } from "../../util/time.ts";
import { CHANGE_TYPES, type CloudEvent, eventOf } from "./model.ts";

/** Fabric searches the events of the last 89 days. An hour is held back for a cursor that is followed later. */
export const OLDEST_EVENT_MS = 89 * DAY_MS - 3_600_000;

export interface EventSearch {
  projects?: string[];
  /** Such as `ports/<uuid>`. The events of what lies under a subject are found too. */
  subjects?: string[];
  types?: string[];
}

// Reading this many events takes as many requests as asking for each family of changes.
const MOST_READ_WHOLE = 500;

function ownersIn({ projects = [], subjects = [] }: EventSearch): Leaf[] {
  const addresses = subjects.map((subject) => `/fabric/v4/${subject}*`);
  return [
    ...chunks(projects, MOST_VALUES).map((values) => ({
      property: "/equinixproject",
      operator: values.length > 1 ? "IN" : "=",
      values,
    })),
    ...chunks(addresses, MOST_VALUES).map((values) => ({ property: "/subject", operator: "IN", values })),
  ];
}

const ofTypes = (values: string[]): Leaf => ({ property: "/type", operator: "IN", values });

const searchFor = (owner: Leaf, window: TimeWindow, ...more: Leaf[]) =>
  callTo("searchCloudEvents", { body: { filter: { and: [owner, during("/time", window), ...more] } } });

/** Each event that was asked for, once and oldest first. */
function tidied(found: CloudEvent[], { projects = [], subjects = [] }: EventSearch, window: TimeWindow): CloudEvent[] {
  const isAskedFor = ({ time, owner, projectId }: CloudEvent) =>
    time >= window.from &&
    time <= window.to &&
    (subjects.includes(owner) || (projectId === undefined ? projects.length > 0 : projects.includes(projectId)));
  const byId = new Map(found.map((event) => [event.id ?? event, event]));
  return [...byId.values()].filter(isAskedFor).sort((a, b) => a.time - b.time);
}

/** What `map` makes of each event that Fabric finds, in no order. */
export async function scanEvents<Kept>(
  estate: Estate,
  search: EventSearch,
  window: TimeWindow,
  map: (row: Reply.CloudEvent) => Kept,
): Promise<Kept[]> {
  const types = search.types ? [ofTypes(search.types)] : [];
  const eventsOf = (owner: Leaf) => estate.scan(searchFor(owner, window, ...types), map);
  return (await Promise.all(ownersIn(search).map(eventsOf))).flat();
}

/** The events of these projects and of these subjects, oldest first. */
export async function readEvents(estate: Estate, search: EventSearch, window: TimeWindow): Promise<CloudEvent[]> {
  return tidied(await scanEvents(estate, search, window, eventOf), search, window);
}

/**
 * At least the events that are changes. Fabric cannot leave a type out, so a long log is asked for what people did and
 * for each family of changes, and the rest of it is only counted.
 */
export async function readChangeEvents(estate: Estate, search: EventSearch, window: TimeWindow) {
  const byPeople = { property: "/authtype", operator: "=", values: ["user"] };
  const logOf = async (owner: Leaf) => {
    const everything = searchFor(owner, window);
    const first = await estate.page(everything, 0);
    const { total = 0 } = first;
    if (total <= MOST_READ_WHOLE) return { events: await estate.scan(everything, eventOf, first), notDownloaded: 0 };
    const filters = [byPeople, ...chunks(CHANGE_TYPES, MOST_VALUES).map(ofTypes)];
    const found = await Promise.all(filters.map((filter) => estate.scan(searchFor(owner, window, filter), eventOf)));
    const events = tidied(found.flat(), search, window);
    return { events, notDownloaded: Math.max(0, total - events.length) };
  };
  const logs = await Promise.all(ownersIn(search).map(logOf));
  const found = logs.flatMap(({ events }) => events);
  return { events: tidied(found, search, window), notDownloaded: sum(logs.map((log) => log.notDownloaded)) };
}
