import type { ChangeType } from "../change/change-type.ts";
import { type Call, OPERATION_IDS, type Operation, operationOf } from "../fabric/catalogue.ts";
import { masked, nothingFound } from "../fabric/secrets.ts";
import { readinessOf } from "../fabric/status.ts";
import { itemOf } from "../query/item.ts";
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

export const stateOf = (row: unknown) => itemOf(row).status;
export const settling = (row: unknown) => readinessOf(itemOf(row));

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
