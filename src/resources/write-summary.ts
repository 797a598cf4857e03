import type { ChangeType } from "../change/change-type.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import { asNumber, asText } from "../fabric/reply.ts";
import { masked, nothingFound } from "../fabric/secrets.ts";
import { hasChangeFailed, isGone, providerPhaseOf, readinessOf } from "../fabric/status.ts";
import { itemOf } from "../query/item.ts";
import { isUuid } from "../util/ids.ts";
import { isRecord, rowsOf } from "../util/json.ts";
import { endOf } from "./connections/model.ts";
import { cloudAt } from "./service-profiles/clouds.ts";

/** The few facts that results and the journal keep of a written resource. This is a stored format. */
export type WriteSummary = {
  resource?: string;
  /** For a service token, its handle. */
  uuid?: string;
  /** For a create that made several. */
  uuids?: (string | undefined)[];
  name?: string;
  type?: string;
  state?: string;
  provider_status?: string;
  change_status?: string;
  bandwidth_mbps?: number;
  scope?: string;
  expiration_date_time?: string;
  redundancy_group?: string;
  /** The name of the service profile, for a connection to a cloud. */
  cloud_profile?: string;
  /** Set for a connection that another account ordered. */
  incoming?: true;
  /** Set for a connection whose link Fabric shows as down. */
  link_down?: true;
  /** What is left, and whose move it is. Only a summary that was read just now has it. */
  waiting?: { on: string; next_step: string; billing?: true };
};

type WrittenRow = Reply.Connection & Pick<Reply.Network, "scope"> & Pick<Reply.ServiceToken, "expirationDateTime">;
type WriteKind = ChangeType["kind"] | undefined;

const asRow = (reply: unknown): WrittenRow => (isRecord(reply) ? reply : {});

/** The id in a reply, as Fabric gave it. In the reply to a service token's create, it is a credential. */
export const idInReply = (reply: unknown) => asText(asRow(reply).uuid);

export const namesResource = (reply: unknown) => idInReply(reply) !== undefined || rowsOf(reply).length > 0;

export function summaryOf(resource: string | undefined, reply: unknown): WriteSummary {
  const rows = rowsOf(reply);
  const row = asRow(rows.length === 1 ? rows[0] : reply);
  const uuid = idInReply(row);
  const secrets = nothingFound();
  if (resource === "service_token" && uuid && isUuid(uuid)) secrets.tokens.add(uuid.toLowerCase());
  const failed = rows.map(itemOf).find((item) => readinessOf(item) === "failed");
  const farEnd = endOf(row.zSide);
  const summary: WriteSummary = {
    resource,
    uuid,
    uuids: rows.length > 1 ? rows.map(idInReply) : undefined,
    name: asText(row.name),
    type: asText(row.type),
    state: (failed ?? itemOf(row)).status,
    provider_status: asText(row.operation?.providerStatus),
    change_status: asText(row.change?.status),
    bandwidth_mbps: asNumber(row.bandwidth),
    scope: asText(row.scope),
    expiration_date_time: asText(row.expirationDateTime),
    redundancy_group: asText(row.redundancy?.group),
    cloud_profile: cloudAt(farEnd) && farEnd.name,
    link_down: (resource === "connection" && asText(row.operation?.operationalStatus) === "DOWN") || undefined,
    incoming: row.direction === "INCOMING" || undefined,
  };
  return masked(summary, secrets);
}

export const readinessOfSummary = ({ state, change_status }: WriteSummary) =>
  readinessOf({ status: state, change: { status: change_status } });

/** Whether somebody has deleted the resource, or tried to. A detachment is not that, and a cancelled order has failed. */
export function isDeleted(summary: WriteSummary = {}): boolean {
  return isGone(summary.state) && readinessOfSummary(summary) === "failed" && summary.state !== "CANCELLED";
}

/** An update that fails leaves the resource as it was. */
export const wasNotApplied = (kind: WriteKind, summary: WriteSummary = {}) =>
  kind === "update" && hasChangeFailed(summary.change_status);

/** How a write that Fabric accepted went wrong afterwards, if it did. */
export function failureOf(kind: WriteKind, summary: WriteSummary = {}): string | undefined {
  const { state, change_status, provider_status } = summary;
  if (isDeleted(summary)) return undefined;
  if (wasNotApplied(kind, summary)) return `Fabric did not apply it (${change_status})`;
  if (readinessOfSummary(summary) === "failed") return `its state is ${state}`;
  // The provider's side of a connection that was only updated can have failed long before.
  const providerFailed = kind !== "update" && providerPhaseOf(provider_status) === "failed";
  return providerFailed ? `the provider's side is ${provider_status}` : undefined;
}
