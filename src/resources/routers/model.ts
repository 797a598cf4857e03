import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";

export type Router = ReturnType<typeof routerOf>;

export function routerOf(row: Reply.CloudRouter) {
  return Object.assign(itemOf(row), {
    metro: asText(row.location?.metroCode),
    packageCode: asText(row.package?.code),
    asn: asNumber(row.equinixAsn),
    connectionCount: asNumber(row.connectionsCount),
    termMonths: asNumber(row.order?.termLength),
    accountNumber: asText(row.account?.accountNumber),
  });
}

/** Free, for trials only, and sold on no term. */
export const TRIAL_PACKAGE = "LAB";

/** The limits that a Cloud Router's package sets. */
export type RouterPackage = ReturnType<typeof routerPackageOf>;

export const routerPackageOf = (code: string, row: Reply.CloudRouterPackage) => ({
  code,
  maxConnections: asNumber(row.vcCountMax),
  maxConnectionMbps: asNumber(row.vcBandwidthMax),
  /** By address family. */
  maxRoutes: { 4: asNumber(row.totalIPv4RoutesMax), 6: asNumber(row.totalIPv6RoutesMax) },
});
