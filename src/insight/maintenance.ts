// Which of Equinix's maintenance and incidents bear on a scope, and on which links.

import { mayBeInService } from "../fabric/status.ts";
import { elementsOf, hasUnnamed } from "../network/elements.ts";
import type { Inventory } from "../network/inventory.ts";
import { endIdsOf } from "../network/links.ts";
import { withheldNote } from "../query/project-list.ts";
import type { Connection } from "../resources/connections/model.ts";
import { type Maintenance, openMaintenance, phaseAt } from "../resources/maintenance/model.ts";
import { readMaintenanceEvents, readNotices } from "../resources/maintenance/search.ts";
import type { Port } from "../resources/ports/model.ts";
import { mapInTurns } from "../util/in-turns.ts";
import { byUuid } from "../util/lists.ts";
import { namesOf, timeText } from "./findings.ts";
import type { Job } from "./job.ts";
import { largestFirst } from "./telemetry.ts";

export interface Window extends Maintenance {
  isUnderWay: boolean;
  /** Whether Equinix names what it hits. Otherwise it names an IBX, and each of `links` only may be hit. */
  isCertain: boolean;
  /** In service, and largest first. Those outside the scope are here too, since a partner's loss counts. */
  links: Connection[];
  /** The ports and connections in scope that Equinix names. */
  named: (Port | Connection)[];
}

/** An IBX's code is its metro's and a number. */
const metroOfIbx = (ibx: string) => ibx.replace(/\d.*$/, "");

async function readOpen(job: Job, { all }: Inventory) {
  const lists = Object.entries({ connections: all.connections, ports: all.ports ?? [] });
  const items = lists.flatMap(([list, rows]) => rows.filter(({ dead }) => !dead).map((item) => ({ list, item })));
  const owners = {
    projects: [...new Set(items.flatMap(({ item }) => item.projectId ?? []))].sort(),
    subjects: items.flatMap(({ list, item }) => (item.projectId ? [] : `${list}/${item.uuid}`)),
  };
  const [events, notices] = await Promise.all([
    job.attemptAside("maintenance events", readMaintenanceEvents(job.estate, owners, job.now)),
    job.attemptAside("Equinix's notices of maintenance and incidents", readNotices(job.estate, job.now)),
  ]);
  const assets = items.map(({ item }) => item);
  return {
    open: openMaintenance(events ?? [], notices ?? [], assets, job.now),
    isComplete: Boolean(events && notices),
  };
}

async function windowsIn(job: Job, inventory: Inventory, open: Maintenance[]): Promise<Window[]> {
  if (open.length === 0) return [];
  const { all, scoped, covers, scope } = inventory;
  const ports = byUuid(all.ports);
  const groups = new Set(scoped.connections.flatMap(({ redundancyGroup }) => redundancyGroup ?? []));
  const legs = all.connections.filter(
    (leg) => mayBeInService(leg) && (covers(leg) || groups.has(leg.redundancyGroup ?? "")),
  );
  const hasNotices = open.some(({ ibxs }) => ibxs.length);
  const placed = await mapInTurns(largestFirst(legs), (link) => ({
    link,
    ids: [link.uuid, ...endIdsOf(link)],
    places: hasNotices ? elementsOf(link, ports).map(({ id }) => id) : [],
  }));
  const isEverything = !job.estate.scope.projects && !Object.values(scope).some(Boolean);

  return open.flatMap((work): Window[] => {
    const assets = new Set(work.assets);
    const isCertain = assets.size > 0;
    const mayHit = ({ link, places }: (typeof placed)[number]) =>
      work.ibxs.some(
        (ibx) =>
          places.includes(ibx) || (places.includes(metroOfIbx(ibx)) && hasUnnamed("ibx", metroOfIbx(ibx), link, ports)),
      );
    const links = placed
      .filter((each) => (isCertain ? each.ids.some((id) => assets.has(id)) : mayHit(each)))
      .map(({ link }) => link);
    const named = [...(scoped.ports ?? []), ...scoped.connections].filter(({ uuid }) => assets.has(uuid));
    // Fabric does not say which IBX a Cloud Router or a provider's side is in, so a notice for their metro is listed.
    const isNear = (ibx: string) =>
      placed.some(({ places }) => places.includes(metroOfIbx(ibx))) || scoped.ports?.some((port) => port.ibx === ibx);
    const isUnplaced = !isCertain && work.ibxs.length === 0;
    // A notice that names no place cannot be tied to a project, and may concern any scope.
    const bearsOnScope = isCertain
      ? links.length + named.length > 0
      : isEverything || (isUnplaced ? !job.estate.scope.projects : work.ibxs.some(isNear));
    if (isUnplaced && !bearsOnScope) job.note(withheldNote);
    const ibxs = job.estate.scope.projects ? work.ibxs.filter(isNear) : work.ibxs;
    return bearsOnScope
      ? [{ ...work, ibxs, isUnderWay: phaseAt(work, job.now) === "under_way", isCertain, links, named }]
      : [];
  });
}

/** What is under way or to come, and touches the scope or a partner of a link in it. Soonest first. */
export async function readMaintenance(job: Job, inventory: Inventory) {
  const { open, isComplete } = await readOpen(job, inventory);
  return { windows: await windowsIn(job, inventory, open), isComplete };
}

export const timeOrUnknown = (time: number | undefined) => (time === undefined ? "unknown" : timeText(time));

export const datesOf = ({ reference, from, until }: Window) => ({
  reference,
  from: timeOrUnknown(from),
  until: timeOrUnknown(until),
});

export function windowShown(window: Window) {
  const { kind, status, summary, ibxs, isCertain, links, named } = window;
  const ports = named.filter((item) => !("a" in item));
  return {
    kind,
    status,
    ...datesOf(window),
    summary,
    ports: ports.length ? namesOf(ports) : undefined,
    ibxs: isCertain || ibxs.length === 0 ? undefined : ibxs,
    [isCertain ? "hits" : "may_hit"]: isCertain || links.length ? namesOf(links) : "unknown",
  };
}
