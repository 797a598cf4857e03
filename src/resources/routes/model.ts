import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText, asTexts } from "../../fabric/reply.ts";
import { changeLogOf } from "../../query/item.ts";
import { type Prefix, parsePrefix } from "../../util/prefixes.ts";

/** A router has the active table, and each of its connections has the other two. */
export const ROUTE_TABLES = ["active", "received", "advertised"] as const;
export type RouteTableName = (typeof ROUTE_TABLES)[number];

export interface Route {
  /** The prefix as Fabric has it. */
  text: string;
  prefix: Prefix;
  /** False for a static route, and for a connection's own subnet. */
  isFromBgp: boolean;
  /** BGP, STATIC or DIRECT. */
  source?: string;
  status?: string;
  nextHop?: string;
  localPreference?: number;
  med?: number;
  asPath: string[];
  connectionUuid?: string;
  connectionName?: string;
  updatedAt?: string;
}

export function routeOf(row: Reply.RouteTableEntry): Route | undefined {
  const text = asText(row.prefix) ?? "";
  const prefix = parsePrefix(text);
  if (!prefix) return undefined;
  const { updatedAt, createdAt } = changeLogOf(row);
  return {
    text,
    prefix,
    isFromBgp: asText(row.type)?.includes("BGP") ?? true,
    source: asText(row.protocolType) ?? asText(row.type)?.split("_")[1],
    status: asText(row.state),
    nextHop: asText(row.nextHop),
    localPreference: asNumber(row.localPreference),
    med: asNumber(row.MED),
    asPath: asTexts(row.asPath),
    connectionUuid: asText(row.connection?.uuid),
    connectionName: asText(row.connection?.name),
    updatedAt: updatedAt ?? createdAt,
  };
}

/** When Fabric took its snapshot of a table. An empty table shows that only by the times at which it was refreshed. */
export function snapshotTimeOf(routes: readonly Route[], refreshedAt: readonly string[] = []): number | undefined {
  const times = [...refreshedAt, ...routes.map(({ updatedAt }) => updatedAt ?? "")];
  return times.reduce((latest, time) => Math.max(latest, Date.parse(time) || 0), 0) || undefined;
}
