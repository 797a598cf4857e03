import type { Inventory } from "../network/inventory.ts";
import { routerUuidOf } from "../network/links.ts";
import type { Router, RouterPackage } from "../resources/routers/model.ts";
import { isAtRouteLimit, isNearRouteLimit, roomierPackage } from "../resources/routers/route-limit.ts";
import { allPackages } from "../resources/routers/search.ts";
import { countRoutes } from "../resources/routes/search.ts";
import { Failure } from "../util/failure.ts";
import { byUuid, groupBy } from "../util/lists.ts";
import { sum } from "../util/numbers.ts";
import { FAMILIES, type Family } from "../util/prefixes.ts";
import type { Finding } from "./findings.ts";
import type { Job } from "./job.ts";

function limitFinding(
  router: Router,
  family: Family,
  routes: number,
  own: RouterPackage,
  all: RouterPackage[],
): Finding {
  const limit = own.maxRoutes[family];
  const isFull = isAtRouteLimit(routes, limit);
  const roomier = roomierPackage(all, own, family, routes);
  const upgrade = roomier ? `, or move to the ${roomier.code} package, which allows ${roomier.maxRoutes[family]}` : "";
  return {
    severity: isFull ? "warning" : "info",
    kind: isFull ? "route_limit" : "route_limit_near",
    about: router,
    part: family,
    evidence: { family, routes, limit, package: own.code },
    next: `${isFull ? "Further routes are dropped. " : ""}Announce fewer routes${upgrade}. The count is of a snapshot, which refresh_routes renews.`,
  };
}

async function findingsOf({ estate }: Job, router: Router, packages: RouterPackage[]): Promise<Finding[]> {
  const own = packages.find(({ code }) => code === router.packageCode);
  if (!own) throw new Failure("not_found", "Fabric does not list its package, so its route limit is unknown.");
  // One count of both families clears most routers.
  const total = await countRoutes(estate, router.uuid);
  const inDoubt = FAMILIES.filter((family) => isNearRouteLimit(total, own.maxRoutes[family]));
  const counts = await Promise.all(
    inDoubt.map(async (family) => ({ family, routes: await countRoutes(estate, router.uuid, family) })),
  );
  return counts
    .filter(({ family, routes }) => isNearRouteLimit(routes, own.maxRoutes[family]))
    .map(({ family, routes }) => limitFinding(router, family, routes, own, packages));
}

/** The routers in scope that are at or near their package's limit on routes. */
export async function checkRouteLimits(job: Job, { all, scoped }: Inventory): Promise<Finding[]> {
  const live = all.connections.filter(({ dead }) => !dead);
  const members = groupBy(live, (connection) => routerUuidOf(connection) ?? "");
  const routers = scoped.routers?.filter(({ uuid, connectionCount }) => members.has(uuid) || connectionCount) ?? [];
  if (routers.length === 0) return [];
  const packages = await job.attempt("router packages, so route limits are unknown", allPackages(job.estate));
  if (!packages) return [];
  const examine = async (router: Router) => {
    const stakeMbps = sum(members.get(router.uuid)?.map(({ bandwidthMbps = 0 }) => bandwidthMbps) ?? []);
    const findings = await job.attempt("route counts", findingsOf(job, router, packages), router);
    return findings?.map((finding) => ({ ...finding, stakeMbps })) ?? [];
  };
  return (await job.sweep(byUuid(routers), examine, "route limits")).flat();
}
