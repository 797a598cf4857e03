import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";

export interface Router extends Item {
  metro?: string;
  packageCode?: string;
  asn?: number;
  connectionCount?: number;
  termMonths?: number;
  accountNumber?: string;
}

export function routerOf(row: Reply.CloudRouter): Router {
  return Object.assign(itemOf(row), {
    metro: asText(row.location?.metroCode),
    packageCode: asText(row.package?.code),
    asn: asNumber(row.equinixAsn),
    connectionCount: asNumber(row.connectionsCount),
    termMonths: asNumber(row.order?.termLength),
    accountNumber: asText(row.account?.accountNumber),
  });
}

/** The limits that a Cloud Router's package sets. */
export interface RouterPackage {
  code: string;
  maxConnections?: number;
  maxConnectionMbps?: number;
  /** By address family. */
  maxRoutes: { 4?: number; 6?: number };
}

export const routerPackageOf = (code: string, row: Reply.CloudRouterPackage): RouterPackage => ({
  code,
  maxConnections: asNumber(row.vcCountMax),
  maxConnectionMbps: asNumber(row.vcBandwidthMax),
  maxRoutes: { 4: asNumber(row.totalIPv4RoutesMax), 6: asNumber(row.totalIPv6RoutesMax) },
});
