import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { changeLogOf } from "../../query/item.ts";
import type { RouteTableName } from "../routes/model.ts";

/** The snapshots that Fabric can be asked to renew, and the router action that renews each. */
export const REFRESH_ACTIONS = {
  active: "ROUTE_TABLE_ENTRY_UPDATE",
  advertised: "ADVERTISED_ROUTE_ENTRY_UPDATE",
  received: "RECEIVED_ROUTE_ENTRY_UPDATE",
  bgp_status: "BGP_SESSION_STATUS_UPDATE",
} as const;

/** A refresh that has succeeded. */
export interface Refresh {
  action?: string;
  connectionUuid?: string;
  at: string;
}

export function refreshOf(row: Reply.CloudRouterActionResponse): Refresh | undefined {
  const { createdAt, updatedAt: at = createdAt } = changeLogOf(row);
  if (row.state !== "SUCCEEDED" || !at) return undefined;
  return { action: asText(row.type), connectionUuid: asText(row.connection?.uuid), at };
}

/** When one table was refreshed, given the refreshes of its router. */
export function refreshTimesOf(refreshes: readonly Refresh[], table: RouteTableName, ownerId: string): string[] {
  return refreshes
    .filter(({ action }) => action === REFRESH_ACTIONS[table])
    .filter(({ connectionUuid }) => table === "active" || connectionUuid === ownerId)
    .map(({ at }) => at);
}

/** A ping that has finished. */
export interface Ping {
  connectionUuid?: string;
  at: string;
  destination?: string;
  lossPercent?: number;
  averageRttMs?: number;
}

export function pingOf(row: Reply.CloudRouterCommand): Ping | undefined {
  const outcome = row.response?.outputStructuredPing;
  if (!outcome) return undefined;
  return {
    connectionUuid: asText(row.request?.sourceConnection?.uuid),
    at: changeLogOf(row).createdAt ?? "",
    destination: asText(row.request?.destination),
    lossPercent: asNumber(outcome.packetsLossPercent),
    averageRttMs: asNumber(outcome.rttAvg),
  };
}
