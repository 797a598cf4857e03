import { at, numberAt, type Row, uuidOf } from "../json.ts";
import { DIALECTS } from "../query/dialects.ts";
import { select } from "../query/search.ts";
import type { Organisation } from "../state/organisation.ts";
import type { LoggedRequest } from "./request-log.ts";

/** What happens at the head of the connection list before a later page is served, so that every offset shifts. */
export interface Churn {
  insert?: number;
  remove?: number;
  /** How many later pages it happens before. Default 1. */
  times?: number;
}

export interface Churned {
  inserted: string[];
  removed: string[];
}

export const isLaterConnectionPage = ({ operation, body }: LoggedRequest): boolean =>
  operation === "searchConnections" && numberAt(body, "/pagination/offset") > 0;

export function churn(org: Organisation, request: LoggedRequest, { insert = 0, remove = 0 }: Churn, log: Churned) {
  const { connections } = org.store;
  const listed = select(connections.rows, request.body, DIALECTS.connections ?? {});
  const [first] = listed;
  if (!first) return;
  for (const row of listed.slice(0, remove)) {
    connections.remove(row);
    log.removed.push(uuidOf(row));
  }
  for (let count = 0; count < insert; count++) {
    // A copy of the first row, with nearly its uuid, sorts beside it in any order that the search asks for.
    const uuid = uuidOf(first).slice(0, 24) + org.random.uuid().slice(24);
    const redundancy: Row = { group: org.random.uuid(), priority: at(first, "/redundancy/priority") };
    connections.add({ ...first, uuid, href: String(first.href).replace(uuidOf(first), uuid), redundancy });
    log.inserted.push(uuid);
  }
}
