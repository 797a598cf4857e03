import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { type Page, paged, pageOf } from "../../query/pager.ts";
import { Packed } from "../../util/packed.ts";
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

/**
 * What the first page of a table shows: its length, and all its routes if it has no more. A count and a read of the
 * whole share it, so a short table takes one request. `page` is there only if this call has just read it.
 */
async function readFirstPage(estate: Estate, call: ReturnType<typeof searchOf>, family?: Family) {
  let page: Page | undefined;
  const shown = await estate.reuse({ key: ["first page", call] }, async (source) => {
    page = pageOf(call, await source.read(paged(call, 0)));
    const { rows, total } = page;
    const isFiltered = !family || rows.every((row) => routeOf(row)?.prefix.family === family);
    const isAll = total !== undefined && rows.length >= total;
    return {
      count: isFiltered ? total : undefined,
      // The health check counts every router's routes and needs none of them.
      rows: isAll ? new Packed(rows) : undefined,
    };
  });
  return { ...shown, page };
}

/** Fabric's snapshot of one table of a router or a connection, whole or in one address family. */
export async function routesOf(
  estate: Estate,
  table: RouteTableName,
  ownerId: string,
  family?: Family,
): Promise<Route[]> {
  const call = searchOf(table, ownerId, family);
  const first = table === "active" ? await readFirstPage(estate, call, family) : undefined;
  const routes =
    first?.rows?.unpack().flatMap((row) => routeOf(row) ?? []) ??
    (await estate.reuse({ key: [call] }, (source) => source.scan(call, routeOf, first?.page)));
  return family ? routes.filter(({ prefix }) => prefix.family === family) : routes;
}

/** How many routes a router's snapshot has, whole or in one family. It takes one request, however long the table is. */
export async function countRoutes(estate: Estate, routerId: string, family?: Family): Promise<number> {
  const { count } = await readFirstPage(estate, searchOf("active", routerId, family), family);
  return count ?? (await routesOf(estate, "active", routerId, family)).length;
}
