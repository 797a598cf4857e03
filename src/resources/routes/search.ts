import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { paged, pageOf } from "../../query/pager.ts";
import type { Family } from "../../util/prefixes.ts";
import { type Route, type RouteTableName, routeOf } from "./model.ts";

function searchOf(table: RouteTableName, ownerId: string, family?: Family) {
  const or = ["BGP", "STATIC", "DIRECT"].map((source) => ({
    property: "/type",
    operator: "=",
    values: [`IPv${family}_${source}_ROUTE`],
  }));
  const body = { filter: family && { and: [{ or }] } };
  if (table === "active") return callTo("searchCloudRouterRoutes", { path: { routerId: ownerId }, body });
  const parts = { path: { connectionId: ownerId }, body };
  return table === "received"
    ? callTo("searchConnectionReceivedRoutes", parts)
    : callTo("searchConnectionAdvertisedRoutes", parts);
}

/** Fabric's snapshot of one table of a router or a connection, whole or in one address family. */
export async function routesOf(
  estate: Estate,
  table: RouteTableName,
  ownerId: string,
  family?: Family,
): Promise<Route[]> {
  const call = searchOf(table, ownerId, family);
  const routes = await estate.reuse({ key: [call] }, (source) => source.scan(call, routeOf));
  return family ? routes.filter(({ prefix }) => prefix.family === family) : routes;
}

/** How many routes a router's snapshot has, whole or in one family. It takes one request, however long the table is. */
export function countRoutes(estate: Estate, routerId: string, family?: Family): Promise<number> {
  const call = searchOf("active", routerId, family);
  return estate.reuse({ key: ["count", call], about: routerId }, async (source) => {
    const { rows, total } = pageOf(call, await source.read(paged(call, 0)));
    const isFiltered = !family || rows.every((row) => routeOf(row)?.prefix.family === family);
    return total !== undefined && isFiltered ? total : (await routesOf(source, "active", routerId, family)).length;
  });
}
