import type { Inventory } from "../network/inventory.ts";
import { endIdsOf } from "../network/links.ts";
import type { TimeWindow } from "../query/time-window.ts";
import { STATUS_TYPES } from "../resources/events/model.ts";
import { OLDEST_EVENT_MS, readEvents } from "../resources/events/search.ts";
import { availabilityOf } from "./availability.ts";
import type { Job } from "./job.ts";

// Past this, their status events would bury the resource's own.
const MOST_LINKS = 20;

/**
 * What went up and down on the one resource in scope, and its availability. A connection's history includes its ports',
 * and a port's or a router's includes its connections'. `asked` can start before `window`, which Fabric has events of.
 */
export async function readStatusHistory(job: Job, inventory: Inventory, window: TimeWindow, asked: TimeWindow) {
  const { all, covers, scope } = inventory;
  const isFocus = ({ uuid }: { uuid: string }) => uuid === scope.resource?.uuid;
  const [connection, port] = [all.connections.find(isFocus), all.ports?.find(isFocus)];
  const link = connection ?? port;
  const ownPorts = connection ? (all.ports ?? []).filter(({ uuid }) => endIdsOf(connection).includes(uuid)) : [];
  const carried = connection ? [] : all.connections.filter((each) => !each.dead && covers(each));
  if (carried.length > MOST_LINKS)
    job.note(`It has ${carried.length} connections, so their status events are not listed. Ask about one of them.`);
  const related = [
    ...ownPorts.map(({ uuid }) => `ports/${uuid}`),
    ...(carried.length > MOST_LINKS ? [] : carried).map(({ uuid }) => `connections/${uuid}`),
  ];

  const read = (subjects: string[], span: TimeWindow) =>
    job.attempt(
      "status events",
      job.estate.reuse({ key: ["status events", subjects, span] }, (estate) =>
        readEvents(estate, { subjects, types: STATUS_TYPES }, span),
      ),
    );
  const subjects = link ? [`${connection ? "connections" : "ports"}/${link.uuid}`] : [];
  const everything = read(subjects, { from: job.now - OLDEST_EVENT_MS, to: job.now });
  const [own = [], others = [], availability] = await Promise.all([
    everything,
    read(related, window),
    link && availabilityOf(job, link, asked, everything),
  ]);
  const inWindow = own.filter(({ time }) => time >= window.from && time <= window.to);
  return { events: [...inWindow, ...others], availability };
}
