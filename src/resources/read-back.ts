import type { ChangeType } from "../change/change-type.ts";
import { type Call, OPERATION_IDS, type Operation, operationOf } from "../fabric/catalogue.ts";
import { masked, nothingFound } from "../fabric/secrets.ts";
import { isUuid } from "../util/ids.ts";
import { type JsonRecord, numberAt, rowsOf, textAt } from "../util/json.ts";

/** A call's path with its values filled in and left unchecked, so handles pass. Not for sending. */
export function addressOf(call: Call): string {
  return operationOf(call.operation).path.replace(/\{(\w+)\}/g, (_, name: string) => call.path?.[name] ?? "");
}

/** The catalogue's read at an address, if it has one. */
export function readAt(method: Operation["method"], address: string): Call | undefined {
  const segments = address.split("/");
  for (const operation of OPERATION_IDS) {
    const { kind, method: itsMethod, path: template, parameters } = operationOf(operation);
    const parts = template.split("/");
    if (kind !== "read" || itsMethod !== method || parts.length !== segments.length) continue;
    const path: Record<string, string> = {};
    const fits = parts.every((part, index) => {
      const [name, value = ""] = [/^\{(\w+)\}$/.exec(part)?.[1], segments[index]];
      if (!name) return part === value;
      path[name] = value;
      const rule = parameters?.[name];
      return typeof rule === "string" || rule?.includes(value);
    });
    if (fits) return { operation, path };
  }
  return undefined;
}

/** The list that a create adds to. */
export const collectionAt = (address: string) => address.replace(/\/bulk$/, "");

/** The read that shows what a write to `address` made or changed. */
export function readBack(kind: ChangeType["kind"], address: string, createdId: string | undefined): Call | undefined {
  if (kind === "create") return createdId ? readAt("GET", `${collectionAt(address)}/${createdId}`) : undefined;
  return kind === "detach" ? undefined : readAt("GET", address.replace(/\/actions$/, ""));
}

// These wait for the customer's next step, so the resource is ready to take it.
const AWAITS_NEXT_STEP = /^PENDING_(INTERFACE_CONFIGURATION|BGP_PEERING|BGP_CONFIGURATION)$/;
const CHANGING = /^((RE|DE)?PROVISIONING|ATTACHING|DETACHING|CREATING|UPDATING|DRAFT|PENDING.*)$/;
const FAILED = /FAILED|REJECTED|CANCELLED|NOT_PROVISIONED|DEPROVISION|DELETE|ERRORED/;
const CHANGE_IS_OPEN = /^(REQUESTED|SUBMITTED_FOR_APPROVAL|APPROVED)$/;

/** The most telling of a resource's status fields. One can say that it has failed while another still reads well. */
export function stateOf(row: unknown): string | undefined {
  const states = [textAt(row, "attachmentStatus"), textAt(row, "operation", "equinixStatus"), textAt(row, "state")];
  return states.find((state) => FAILED.test(state ?? "")) ?? states.find((state) => state !== undefined);
}

/** Whether a resource can take another write. States are open sets, so one that we do not know counts as settled. */
export function settling(row: unknown): "settled" | "changing" | "failed" {
  const status = stateOf(row) ?? "";
  if (FAILED.test(status)) return "failed";
  if (CHANGING.test(status) && !AWAITS_NEXT_STEP.test(status)) return "changing";
  return CHANGE_IS_OPEN.test(textAt(row, "change", "status") ?? "") ? "changing" : "settled";
}

export const changeFailed = (status: string | undefined) => status === "FAILED" || status === "REJECTED";

/** The few facts that results and the journal keep of a reply. A service token is named by its handle. */
export function summaryOf(resource: string | undefined, reply: unknown): JsonRecord {
  const rows = rowsOf(reply);
  const row = rows.length === 1 ? rows[0] : reply;
  const uuid = textAt(row, "uuid");
  const found = nothingFound();
  if (resource === "service_token" && uuid && isUuid(uuid)) found.tokens.add(uuid.toLowerCase());
  const summary = {
    resource,
    uuid,
    uuids: rows.length > 1 ? rows.map((each) => textAt(each, "uuid")) : undefined,
    name: textAt(row, "name"),
    type: textAt(row, "type"),
    state: stateOf(rows.find((each) => settling(each) === "failed") ?? row),
    provider_status: textAt(row, "operation", "providerStatus"),
    change_status: textAt(row, "change", "status"),
    bandwidth_mbps: numberAt(row, "bandwidth"),
    scope: textAt(row, "scope"),
    expiration_date_time: textAt(row, "expirationDateTime"),
    redundancy_group: textAt(row, "redundancy", "group"),
  };
  return masked(summary, found);
}
