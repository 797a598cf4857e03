import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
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
