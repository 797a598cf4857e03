import { isInService } from "../../fabric/status.ts";
import type { Inventory } from "../../network/inventory.ts";
import { endIdsOf } from "../../network/links.ts";
import { packageAllows } from "../../resources/connections/bandwidth.ts";
import type { Connection } from "../../resources/connections/model.ts";
import { type Router, type RouterPackage, TRIAL_PACKAGE } from "../../resources/routers/model.ts";
import { isNearRouteLimit } from "../../resources/routers/route-limit.ts";
import { allPackages } from "../../resources/routers/search.ts";
import { snapshotTimeOf } from "../../resources/routes/model.ts";
import { routesOf } from "../../resources/routes/search.ts";
import { FAMILIES } from "../../util/prefixes.ts";
import { isoText } from "../../util/time.ts";
import type { Job } from "../job.ts";
import { changePackage } from "../suggestions.ts";
import type { Cut } from "./cut.ts";
import { type Line, productOfRouter } from "./lines.ts";
import { termCatch } from "./terms.ts";

export interface ExaminedRouter {
  line: Line<Router>;
  fit: "fits" | "oversized" | "unknown";
  cuts: Cut[];
}

async function examineRouter(
  job: Job,
  line: Line<Router>,
  links: Connection[],
  packages: RouterPackage[],
): Promise<ExaminedRouter> {
  const router = line.item;
  const own = packages.find(({ code }) => code === router.packageCode)?.maxRoutes[4];
  // Fabric's count can include connections that this account cannot list, whose sizes are unknown.
  const isKnown = links.length >= (router.connectionCount ?? 0) && links.every((link) => link.bandwidthMbps);
  if (!own || !isKnown) return { line, fit: "unknown", cuts: [] };
  const largestMbps = Math.max(...links.map(({ bandwidthMbps = 0 }) => bandwidthMbps));
  const smaller = packages.filter(
    (routerPackage) =>
      routerPackage.code !== TRIAL_PACKAGE &&
      (routerPackage.maxRoutes[4] ?? own) < own &&
      links.length <= (routerPackage.maxConnections ?? Infinity) &&
      packageAllows({ routerPackage }, largestMbps),
  );
  if (smaller.length === 0) return { line, fit: "fits", cuts: [] };

  const routes = await job.attempt("routes", routesOf(job.estate, "active", router.uuid), router);
  // A router with connections has their subnets at least, so an empty table is one that was never refreshed.
  if (!routes?.length) return { line, fit: "unknown", cuts: [] };
  const countOf = (family: number) => routes.filter(({ prefix }) => prefix.family === family).length;
  const takenAt = snapshotTimeOf(routes);
  const cuts = smaller
    .filter(({ maxRoutes }) => FAMILIES.every((family) => !isNearRouteLimit(countOf(family), maxRoutes[family] ?? 0)))
    .map(
      ({ code, maxRoutes, maxConnectionMbps }): Cut => ({
        line,
        reason: "oversized_router",
        becomes: productOfRouter({ ...router, packageCode: code }),
        evidence: {
          package: router.packageCode,
          largest_link_mbps: largestMbps,
          routes: { ipv4: countOf(4), ipv6: countOf(6), as_of: takenAt && isoText(takenAt) },
        },
        catches: [
          `${code} allows ${maxRoutes[4]} IPv4 and ${maxRoutes[6]} IPv6 routes${maxConnectionMbps ? `, and ${maxConnectionMbps} Mbps a link` : ""}.`,
          termCatch(job, line),
        ],
        next: `Change its package to ${code}.`,
        propose: changePackage(router, code),
      }),
    );
  return { line, fit: cuts.length ? "oversized" : "fits", cuts };
}

/** Finds the smaller packages that would hold each router's connections, and its routes with room to spare. */
export async function examineRouters(job: Job, { all }: Inventory, lines: Line<Router>[]): Promise<ExaminedRouter[]> {
  const links = new Map(lines.map(({ item }) => [item.uuid, [] as Connection[]]));
  for (const link of all.connections.filter(({ dead }) => !dead))
    for (const end of endIdsOf(link)) links.get(end)?.push(link);
  const due = lines.filter(({ item }) => isInService(item) && links.get(item.uuid)?.length);
  const packages = due.length ? await job.attempt("router packages", allPackages(job.estate)) : [];
  const examine = (line: Line<Router>) => examineRouter(job, line, links.get(line.item.uuid) ?? [], packages ?? []);
  return job.sweep(
    due.map((line) => [line.item.uuid, line] as const),
    examine,
    "routers",
  );
}
