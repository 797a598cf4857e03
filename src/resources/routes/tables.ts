import { badArgument } from "../../query/columns.ts";
import type { Demand, GatheredResource, Gatherer } from "../../query/gathered.ts";
import { byUuid } from "../../util/lists.ts";
import { FAMILIES } from "../../util/prefixes.ts";
import {
  liveRouters,
  OWNER_COLUMNS,
  PLACE_COLUMNS,
  ROUTER_COLUMNS,
  type RoutingPlace,
  routedConnections,
} from "../routers/places.ts";
import { ROUTE_TABLES, type Route, type RouteTableName } from "./model.ts";
import { routesOf } from "./search.ts";

interface RouteRow extends RoutingPlace {
  table: RouteTableName;
  route: Route;
}

async function ownersOf(job: Gatherer, demand: Demand, table: RouteTableName): Promise<RoutingPlace[]> {
  if (table !== "active") return demand.narrow(await routedConnections(job, demand), PLACE_COLUMNS);
  const routers = demand.narrow(await liveRouters(job, demand), ROUTER_COLUMNS);
  if (!demand.valuesOf("connection_uuid")) return routers;
  const theirs = (await routedConnections(job, demand)).map(({ router }) => router.uuid);
  return routers.filter(({ uuid }) => theirs.includes(uuid));
}

async function rowsOf(job: Gatherer, demand: Demand, table: RouteTableName): Promise<RouteRow[]> {
  const families = demand.valuesOf("family");
  const family = FAMILIES.find((one) => families?.every((value) => value === String(one)));
  async function read(owner: RoutingPlace): Promise<RouteRow[]> {
    const routes = await job.attempt(`${table} routes`, routesOf(job.estate, table, owner.uuid, family), owner);
    return (routes ?? []).map((route) => ({
      ...owner,
      uuid: [table, owner.uuid, route.text, route.source, route.connectionUuid, route.nextHop, route.asPath].join(" "),
      connection: owner.connection ?? { uuid: route.connectionUuid, name: route.connectionName },
      table,
      route,
    }));
  }
  return (await job.sweep(byUuid(await ownersOf(job, demand, table)), read, table)).flat();
}

function tablesAsked(demand: Demand): RouteTableName[] {
  const asked = demand.valuesOf("table") ?? ["active"];
  const tables = ROUTE_TABLES.filter((table) => asked.includes(table));
  if (tables.length < new Set(asked).size) throw badArgument(`table is one of ${ROUTE_TABLES.join(", ")}.`);
  return tables;
}

export const ROUTES: GatheredResource<RouteRow> = {
  name: "routes",
  noun: "route",
  keywords: "prefix routing table rib next hop path router address",
  example: { where: { table: "received", prefix: { contains: "10.20.0.0/16" } } },
  tip:
    "table is active (a router's own, and the default), or received or advertised (a connection's). " +
    "On prefix, contains finds the routes that cover an address or a prefix, or lie inside it.",
  ownerColumns: OWNER_COLUMNS,
  columns: {
    ...PLACE_COLUMNS,
    table: { kind: "code", read: ({ table }) => table },
    prefix: { kind: "prefix", read: ({ route }) => route.text },
    family: { kind: "number", read: ({ route }) => route.prefix.family },
    length: { kind: "number", read: ({ route }) => route.prefix.length },
    source: { kind: "code", read: ({ route }) => route.source },
    status: { kind: "code", read: ({ route }) => route.status },
    next_hop: { kind: "prefix", read: ({ route }) => route.nextHop },
    as_path: { read: ({ route }) => route.asPath },
    local_preference: { kind: "number", read: ({ route }) => route.localPreference },
    med: { kind: "number", read: ({ route }) => route.med },
    updated: { kind: "time", read: ({ route }) => route.updatedAt },
  },
  shown: ["prefix", "router", "project", "connection", "source", "status", "next_hop", "as_path"],
  async gather(job, demand) {
    const tables = tablesAsked(demand);
    job.note("The tables are snapshots, which refresh_routes renews.");
    if (!demand.valuesOf("table"))
      job.note('Only active tables were read. For the others, give where.table: "received" or "advertised".');
    return (await Promise.all(tables.map((table) => rowsOf(job, demand, table)))).flat();
  },
};
