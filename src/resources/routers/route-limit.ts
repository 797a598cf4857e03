// A router's package limits its routes in each address family. Every path counts, and so does each connection's subnet.
import { FAMILIES, type Family } from "../../util/prefixes.ts";
import type { RouterPackage } from "./model.ts";

const NEAR_SHARE = 0.8;

/** A full table takes no further route. */
export const isAtRouteLimit = (routes: number, limit = Infinity) => routes >= limit;

export const isNearRouteLimit = (routes: number, limit = Infinity) => routes >= NEAR_SHARE * limit;

/** The smallest package that lowers none of these limits, and leaves this many routes well clear of its own. */
export function roomierPackage(packages: RouterPackage[], current: RouterPackage, family: Family, routes: number) {
  const limitsOf = ({ maxConnections, maxConnectionMbps, maxRoutes }: RouterPackage) =>
    [maxConnections, maxConnectionMbps, ...FAMILIES.map((one) => maxRoutes[one])].map((limit) => limit ?? 0);
  const needed = limitsOf(current);
  return packages
    .filter((other) => limitsOf(other).every((limit, index) => limit >= (needed[index] ?? 0)))
    .filter(({ maxRoutes }) => !isNearRouteLimit(routes, maxRoutes[family] ?? 0))
    .sort((a, b) => (a.maxRoutes[family] ?? 0) - (b.maxRoutes[family] ?? 0))[0];
}
