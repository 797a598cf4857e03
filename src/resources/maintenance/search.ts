import { callTo } from "../../fabric/call.ts";
import { FabricError } from "../../fabric/client/errors.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { MOST_ROWS } from "../../query/pager.ts";
import { Failure } from "../../util/failure.ts";
import { type EventSearch, OLDEST_EVENT_MS, scanEvents } from "../events/search.ts";
import {
  type Announcement,
  announcementInEvent,
  announcementInNotice,
  latestOf,
  MAINTENANCE_EVENT_TYPES,
  type Maintenance,
} from "./model.ts";

const NEWEST_NOTICES = callTo("getNotifications", {
  body: {
    filter: { type: ["NETWORK_MAINTENANCE", "NETWORK_INCIDENT"] },
    sort: [{ property: "createdDateTime", direction: "DESC" }],
  },
});

/** Equinix's own words can name any of the account's resources, so they are left out under a project list. */
const withinProjects = ({ scope }: Estate, found: Maintenance[]) =>
  scope.projects ? found.map((work) => ({ ...work, summary: undefined })) : found;

/** This API has its own entitlement, so a 401 from it alone must not pass for credentials that have stopped working. */
function asForbidden(error: unknown): never {
  const isUnentitled = error instanceof FabricError && error.status === 401;
  throw isUnentitled ? new Failure("forbidden_by_account", error.message) : error;
}

/** Equinix does not say how its filter on dates compares, so pages are read, newest first, until they are too old. */
async function readNoticesSince(estate: Estate, oldest: number): Promise<Announcement[]> {
  const found: Announcement[] = [];
  for (let offset = 0; offset < MOST_ROWS; ) {
    const { rows, total = Infinity } = await estate.page(NEWEST_NOTICES, offset).catch(asForbidden);
    const recent = rows.filter((row: Reply.EquinixNotice) => !(Date.parse(asText(row.createdDateTime) ?? "") < oldest));
    found.push(...recent.flatMap((row) => announcementInNotice(row) ?? []));
    offset += rows.length;
    if (recent.length === 0 || recent.length < rows.length || offset >= total) break;
  }
  return found;
}

/**
 * The account's notices about Fabric. A notice is in no project, so under a project list the caller may show one only
 * where it bears on a resource that is inside the list.
 */
export function readNotices(estate: Estate, now: number): Promise<Maintenance[]> {
  return estate.reuse({ key: ["notices"] }, async (source) =>
    withinProjects(source, latestOf(await readNoticesSince(source, now - OLDEST_EVENT_MS))),
  );
}

export function readMaintenanceEvents(estate: Estate, owners: EventSearch, now: number): Promise<Maintenance[]> {
  const search = { ...owners, types: MAINTENANCE_EVENT_TYPES };
  const window = { from: now - OLDEST_EVENT_MS, to: now };
  return estate.reuse({ key: ["maintenance events", owners] }, async (source) =>
    withinProjects(source, latestOf(await scanEvents(source, search, window, announcementInEvent))),
  );
}
