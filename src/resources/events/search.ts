import { callTo } from "../../fabric/call.ts";
import { MOST_VALUES } from "../../query/dialect.ts";
import type { Estate } from "../../query/estate.ts";
import type { Leaf } from "../../query/resource.ts";
import { during, type TimeWindow } from "../../query/time-window.ts";
import { chunks } from "../../util/lists.ts";
import { DAY_MS } from "../../util/time.ts";
import { type CloudEvent, eventOf } from "./model.ts";

/** Fabric searches the events of the last 89 days. An hour is held back for a cursor that is followed later. */
export const OLDEST_EVENT_MS = 89 * DAY_MS - 3_600_000;

export interface EventSearch {
  projects?: string[];
  /** Such as `ports/<uuid>`. The events of what lies under a subject are found too. */
  subjects?: string[];
  types?: string[];
}

/** The events of these projects and of these subjects, oldest first. */
export async function readEvents(estate: Estate, search: EventSearch, window: TimeWindow): Promise<CloudEvent[]> {
  const { projects = [], subjects = [], types } = search;
  const addresses = subjects.map((subject) => `/fabric/v4/${subject}*`);
  const owners: Leaf[] = [
    ...chunks(projects, MOST_VALUES).map((values) => ({
      property: "/equinixproject",
      operator: values.length > 1 ? "IN" : "=",
      values,
    })),
    ...chunks(addresses, MOST_VALUES).map((values) => ({ property: "/subject", operator: "IN", values })),
  ];
  const filters = [during("/time", window), ...(types ? [{ property: "/type", operator: "IN", values: types }] : [])];
  const eventsOf = (owner: Leaf) =>
    estate.scan(callTo("searchCloudEvents", { body: { filter: { and: [owner, ...filters] } } }), eventOf);
  const found = (await Promise.all(owners.map(eventsOf))).flat();

  const isAskedFor = ({ time, owner, projectId }: CloudEvent) =>
    time >= window.from &&
    time <= window.to &&
    (subjects.includes(owner) || (projectId === undefined ? projects.length > 0 : projects.includes(projectId)));
  const byId = new Map(found.map((event) => [event.id ?? event, event]));
  return [...byId.values()].filter(isAskedFor).sort((a, b) => a.time - b.time);
}
