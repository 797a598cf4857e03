import { pick, type Row, textAt } from "../json.ts";
import { iso } from "./clock.ts";
import { ORIGIN } from "./collection.ts";
import type { Actor } from "./organisation.ts";

const SEVERITY_NUMBERS = { INFO: 9, WARN: 13, ERROR: 17 };

export interface Happening {
  /** What follows `equinix.fabric.` in the event's type. */
  type: string;
  message: string;
  severity?: keyof typeof SEVERITY_NUMBERS;
  /** The row that has the project, when the subject has none of its own. */
  owner?: Row;
  /** Further fields of the event's resource. */
  details?: Row;
}

const EVENT_STATES: Record<string, string> = {
  INACTIVE: "PROVISIONING",
  ACTIVE: "PROVISIONED",
  DELETED: "DEPROVISIONED",
};

/** Event types have one set of words for the states of everything that is provisioned. */
export const stateInEvents = (state: string): string => (EVENT_STATES[state] ?? state).toLowerCase();

/** A subject is the row's address, except that service tokens are `tokens`. */
export const subjectOf = (row: Row): string =>
  String(row.href).slice(ORIGIN.length).replace("/serviceTokens/", "/tokens/");

export function recordEvent({ org, user, now, quiet }: Actor, row: Row, happening: Happening): Row | undefined {
  if (quiet) return undefined;
  const { type, message, severity = "INFO", owner, details } = happening;
  const project = textAt(row, "/project/projectId") || textAt(owner, "/project/projectId");
  const assets = [subjectOf(row).split("/")[4], project];
  const isOnStream = () =>
    org.store.streamAssets.rows.some(
      (asset) => asset.attachmentStatus === "ATTACHED" && assets.includes(textAt(asset, "/uuid")),
    );
  if (org.eventsNeedStream && !isOnStream()) return undefined;
  const auth = { authtype: user ? "user" : "system", authid: user ?? "equinix" };
  return org.store.cloudEvents.add({
    specversion: "1.0",
    source: `${ORIGIN}/fabric/v4/cloudevents`,
    id: org.random.uuid(),
    time: iso(now),
    type: `equinix.fabric.${type}`,
    subject: subjectOf(row),
    datacontenttype: "application/json",
    severitynumber: SEVERITY_NUMBERS[severity],
    severitytext: severity,
    equinixorganization: textAt(org.customer.account, "/orgId"),
    equinixproject: project,
    ...auth,
    data: {
      message,
      resource: { ...pick(row, "href", "uuid", "type", "name", "state"), ...details },
      auth: { type: auth.authtype, id: auth.authid, email: user },
    },
  });
}
