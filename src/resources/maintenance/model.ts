// Equinix's planned work and incidents. Notices have dates and an IBX, events have dates and assets, and an asset's own
// field has neither. Any of the three can be missing.

import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asText, asTexts } from "../../fabric/reply.ts";
import { distinct } from "../../query/resource.ts";
import { groupBy } from "../../util/lists.ts";
import { DAY_MS, timeOf } from "../../util/time.ts";
import { eventOf } from "../events/model.ts";

export interface Maintenance {
  /** Equinix's number for it. */
  reference?: string;
  kind: "maintenance" | "incident";
  /** As Equinix says it, such as SCHEDULED. */
  status: string;
  from?: number;
  until?: number;
  summary?: string;
  /** The ids of what Equinix says it hits. With none, anything in `ibxs` may be hit. */
  assets: string[];
  ibxs: string[];
  /** When Equinix last said something of it. */
  toldAt: number;
}

/** One message about a maintenance. Of those with one `key`, the latest holds. */
export type Announcement = Maintenance & { key: string };

export const MAINTENANCE_EVENT_TYPES = [
  "equinix.fabric.port_maintenance.*",
  "equinix.fabric.connection_maintenance.*",
  "equinix.network.maintenance.*",
  "equinix.network.repair.*",
];

/** An event gives its start with no time zone, which is taken as UTC. */
const timeIn = (value: Reply.Scalar | undefined) => timeOf(asText(value) ?? "", 0)?.start;

/** An ISO 8601 duration such as PT8H. */
function durationOf(text = ""): number | undefined {
  const [matched, days = 0, hours = 0, minutes = 0] = /^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?)?/.exec(text) ?? [];
  return (matched && ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60_000) || undefined;
}

export function announcementInEvent(row: Reply.CloudEvent): Announcement {
  const { type, subject, owner, time } = eventOf(row);
  const work = row.data?.resource;
  const status = (type.split(".").at(-1) ?? "").toUpperCase();
  // A deferred maintenance keeps its first start, and has the new one beside it.
  const from = timeIn(work?.deferredDateTime) ?? (status === "DEFERRED" ? undefined : timeIn(work?.startDateTime));
  const length = durationOf(asText(work?.duration));
  const ownAsset = /^(port|connection)_/.test(type) ? owner.split("/")[1] : undefined;
  return {
    key: `${subject} ${asText(work?.uuid)}`,
    reference: asText(work?.incidentRefId) ?? asText(work?.servicerId),
    kind: type.startsWith("network.repair.") ? "incident" : "maintenance",
    status,
    from,
    until: timeIn(work?.endDateTime) ?? (from && length && from + length),
    summary: ownAsset ? undefined : asText(work?.description),
    assets: distinct(ownAsset, ...asList(work?.assets).map(({ uuid }) => asText(uuid))),
    ibxs: [],
    toldAt: time,
  };
}

/** `undefined` for a notice about another of Equinix's products. */
export function announcementInNotice(row: Reply.EquinixNotice): Announcement | undefined {
  const [type, products] = [asText(row.type), asTexts(row.productTypes)];
  if (products.length && !products.some((product) => /^(EQUINIX_)?FABRIC$/.test(product))) return undefined;
  const timeUnder = (name: string) => timeIn(asList(row.additionalInfo).find(({ key }) => key === name)?.value);
  const reference = asText(row.notificationNumber);
  return {
    key: reference ?? JSON.stringify(row),
    reference,
    kind: type === "NETWORK_INCIDENT" ? "incident" : "maintenance",
    status: asText(row.status) ?? "UNKNOWN",
    from: timeUnder("START_DATETIME"),
    until: timeUnder("END_DATETIME"),
    summary: asText(row.summary),
    assets: [],
    ibxs: asTexts(row.ibxs).map((ibx) => ibx.toUpperCase()),
    toldAt: timeIn(row.createdDateTime) ?? 0,
  };
}

/** A later message may leave out what an earlier one said. The dates of deferred work no longer hold, though. */
function updated<Known extends Maintenance>(earlier: Known, later: Maintenance): Known {
  const dates = later.status === "DEFERRED" ? later : earlier;
  const hasMoved = later.from !== undefined && later.from !== earlier.from;
  return {
    ...earlier,
    status: later.status,
    toldAt: later.toldAt,
    from: later.from ?? dates.from,
    until: later.until ?? (hasMoved ? undefined : dates.until),
    summary: later.summary ?? earlier.summary,
    assets: later.assets.length ? later.assets : earlier.assets,
    ibxs: later.ibxs.length ? later.ibxs : earlier.ibxs,
  };
}

export const latestOf = (announcements: Announcement[]): Maintenance[] =>
  [...groupBy(announcements, ({ key }) => key).values()].map((own) =>
    own.toSorted((a, b) => a.toldAt - b.toldAt).reduce(updated),
  );

export function phaseAt({ kind, status, from, until }: Maintenance, now: number): "ahead" | "under_way" | "over" {
  if (/COMPLETED|CANCELLED|RESOLVED/.test(status)) return "over";
  const hasBegun = /IN_PROGRESS|EXTENDED/.test(status);
  // Work that has begun can overrun. After a day, it is likelier that Equinix did not say that it had ended.
  if (until !== undefined && now >= until + (hasBegun ? DAY_MS : 0)) return "over";
  return hasBegun || (from === undefined ? kind === "incident" : from <= now) ? "under_way" : "ahead";
}

/** A port or a connection. */
export interface Flagged {
  uuid: string;
  maintenanceStatus?: string;
  ibx?: string;
}

/** What is under way or still to come, soonest first. Work that several sources tell of is there once. */
export function openMaintenance(events: Maintenance[], notices: Maintenance[], assets: Flagged[], now: number) {
  const isOpen = (work: Maintenance) => phaseAt(work, now) !== "over";
  const noticeByReference = new Map(notices.map((notice) => [notice.reference, notice]));
  const fromEvents = events.map((event) => {
    const notice = event.reference === undefined ? undefined : noticeByReference.get(event.reference);
    // One customer's port can be deferred, while the notice is about everybody's.
    if (notice && notice.toldAt > event.toldAt && event.status !== "DEFERRED") return updated(event, notice);
    return { ...event, summary: event.summary ?? notice?.summary };
  });
  const references = new Set(distinct(...events.map(({ reference }) => reference)));
  const fromNotices = notices.filter(({ reference = "" }) => !references.has(reference)).filter(isOpen);

  const dated = fromEvents.filter(isOpen);
  const named = new Set(dated.flatMap((work) => work.assets));
  const fromFields = assets.flatMap(({ uuid, maintenanceStatus: status = "", ibx = "" }): Maintenance[] => {
    if (named.has(uuid) || !/^(SCHEDULED|IN_PROGRESS|DEFERRED)$/.test(status)) return [];
    const own: Maintenance = { kind: "maintenance", status, assets: [uuid], ibxs: [], toldAt: now };
    const [notice, another] = fromNotices.filter(
      (each) => each.kind === own.kind && each.ibxs.includes(ibx) && phaseAt(each, now) === phaseAt(own, now),
    );
    // The one notice for its IBX is taken to be the work that its field tells of.
    return [notice && !another && status !== "DEFERRED" ? { ...notice, assets: [uuid], ibxs: [] } : own];
  });

  const alike = groupBy([...fromNotices, ...dated, ...fromFields], ({ reference, status, from, until, assets }) =>
    JSON.stringify([reference ?? (from ? "" : assets), status, from, until]),
  );
  const startOf = (work: Maintenance) => work.from ?? (phaseAt(work, now) === "ahead" ? Number.MAX_VALUE : now);
  return [...alike.values()]
    .map((parts): Maintenance => ({ ...parts[0], assets: [...new Set(parts.flatMap((part) => part.assets))] }))
    .sort((a, b) => startOf(a) - startOf(b));
}
