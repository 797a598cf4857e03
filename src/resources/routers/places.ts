// BGP sessions and routes are kept under a router or one of its connections, and take these columns from it.
import type { Demand, Gatherer } from "../../query/gathered.ts";
import type { Item } from "../../query/item.ts";
import { type Column, ITEM_COLUMNS } from "../../query/resource.ts";
import { endName, routerEnd } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { ROUTERS } from "./search.ts";

export interface RoutingPlace extends Item {
  project?: string;
  router: { uuid: string; name?: string; metro?: string };
  /** `peer` is what is at its other end. */
  connection?: { uuid?: string; name?: string; peer?: string };
}

export const ROUTER_COLUMNS = {
  router: { read: ({ router }) => router.name ?? router.uuid },
  router_uuid: { kind: "id", read: ({ router }) => router.uuid },
  metro: { kind: "code", read: ({ router }) => router.metro },
  project: { read: ({ project }) => project },
  project_id: ITEM_COLUMNS.project_id,
} satisfies Record<string, Column<RoutingPlace>>;

export const PLACE_COLUMNS = {
  ...ROUTER_COLUMNS,
  connection: { read: ({ connection }) => connection?.name },
  connection_uuid: { kind: "id", read: ({ connection }) => connection?.uuid },
} satisfies Record<string, Column<RoutingPlace>>;

export const OWNER_COLUMNS = ["connection", "connection_uuid", "router", "router_uuid"];

const placeOf = (item: Item, { projectName }: Demand) => {
  const { uuid, name, dead, projectId, changeLog } = item;
  return { uuid, name, dead, projectId, changeLog, project: projectName(item) };
};

/** The live connections on routers. Unless a search names some, this is the list that the insight tools read too. */
export async function routedConnections({ estate }: Gatherer, demand: Demand): Promise<RoutingPlace[]> {
  const where = { uuid: demand.valuesOf("connection_uuid"), router_uuid: demand.valuesOf("router_uuid") };
  const connections = await estate.all(CONNECTIONS, { where, includeDead: true });
  return connections.flatMap((connection) => {
    const { uuid, name, dead, a, z } = connection;
    const end = routerEnd(connection);
    if (dead || !end?.uuid) return [];
    return {
      ...placeOf(connection, demand),
      router: { uuid: end.uuid, name: end.name, metro: end.metro },
      connection: { uuid, name, peer: endName(end === a ? z : a) },
    };
  });
}

export async function liveRouters({ estate }: Gatherer, demand: Demand): Promise<RoutingPlace[]> {
  const routers = await estate.all(ROUTERS, { includeDead: true });
  return routers.filter(({ dead }) => !dead).map((router) => ({ ...placeOf(router, demand), router }));
}
