import { routerUuidOf } from "../network/links.ts";
import { matchIn } from "../network/routes.ts";
import { badArgument } from "../query/columns.ts";
import type { Connection } from "../resources/connections/model.ts";
import type { Refresh } from "../resources/probes/model.ts";
import { refreshesOf } from "../resources/probes/search.ts";
import type { Aggregate, FiltersByDirection, RouteFilter } from "../resources/route-policies/model.ts";
import { aggregatesOn, filtersOn } from "../resources/route-policies/search.ts";
import type { Router } from "../resources/routers/model.ts";
import { packageOf, ROUTERS } from "../resources/routers/search.ts";
import type { Route, RouteTableName } from "../resources/routes/model.ts";
import { routesOf } from "../resources/routes/search.ts";
import { worstStateOf } from "../resources/routing-protocols/model.ts";
import { quoted } from "../util/escape.ts";
import type { Prefix } from "../util/prefixes.ts";
import type { Named } from "./findings.ts";
import { connectionsOn, takeInventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import { readSessions } from "./telemetry.ts";

/** One of a router's connections. What could not be read is absent. */
export interface RoutingPeer {
  connection: Connection;
  bgp: ReturnType<typeof worstStateOf>;
  received?: Route[];
  /** Whether the question is about what this peer is sent. If not, only its inbound side is read. */
  isAsked: boolean;
  advertised?: Route[];
  filters?: FiltersByDirection;
  aggregates?: Aggregate[];
}

/** What bears on one prefix at one router, in that prefix's address family. */
export interface RouterRouting {
  target: Prefix;
  router: Router;
  table?: Route[];
  routeLimit?: number;
  refreshes?: Refresh[];
  peers: RoutingPeer[];
  /** The peer that the question names, unless it names the router. It is among `peers` too. */
  asked?: RoutingPeer;
}

export const announces = ({ received = [] }: Pick<RoutingPeer, "received">, target: Prefix) =>
  matchIn(received, target).route !== undefined;

async function findRouter(job: Job, resource: string) {
  const { all, scope } = await takeInventory(job, { resource }, { lists: ["routers"] });
  const asked = all.connections.find(({ uuid }) => uuid === scope.resource?.uuid);
  const uuid = asked ? routerUuidOf(asked) : scope.resource?.kind === "router" ? scope.resource.uuid : undefined;
  if (!uuid || scope.resource?.dead)
    throw badArgument(`${quoted(resource)} is not a Cloud Router or a live connection on one.`);
  const router = all.routers?.find((one) => one.uuid === uuid) ?? (await job.estate.get(ROUTERS, uuid));
  const connections = asked ? await connectionsOn(job, { kind: "router", uuid }) : all.connections;
  const others = connections.filter((one) => !one.dead && routerUuidOf(one) === uuid && one.uuid !== asked?.uuid);
  return { router, asked, others };
}

/** `resource` names a router, or a connection on one. */
export async function readRouting(job: Job, resource: string, target: Prefix): Promise<RouterRouting> {
  const { router, asked: askedConnection, others } = await findRouter(job, resource);
  const { estate } = job;
  const { family } = target;
  const sharedFilters = new Map<string, Promise<RouteFilter>>();
  const readTable = (name: RouteTableName, owner: Named) =>
    job.attempt(`${name} routes`, routesOf(estate, name, owner.uuid, family), owner);

  async function readPeer(connection: Connection, isAsked: boolean): Promise<RoutingPeer> {
    const { uuid } = connection;
    const readFilters = () => job.attempt("route filters", filtersOn(estate, uuid, family, sharedFilters), connection);
    const receiving = readTable("received", connection);
    const [sessions, received, advertised, filters, aggregates] = await Promise.all([
      readSessions(job, connection),
      receiving,
      isAsked ? readTable("advertised", connection) : undefined,
      // Of the other peers' filters, only those of a peer that announces the prefix matter.
      isAsked
        ? readFilters()
        : receiving.then((received) => (announces({ received }, target) ? readFilters() : undefined)),
      isAsked ? job.attempt("route aggregations", aggregatesOn(estate, uuid, family), connection) : undefined,
    ]);
    const bgp = worstStateOf(sessions?.filter((session) => session.family === family));
    return { connection, bgp, received, isAsked, advertised, filters, aggregates };
  }

  const active = readTable("active", router);
  // A peer is judged against the router's table, so it is not finished before that has come.
  const examine = async (other: Connection) => (await Promise.all([readPeer(other, !askedConnection), active]))[0];
  const [table, routerPackage, refreshes, asked, otherPeers] = await Promise.all([
    active,
    router.packageCode ? job.attempt("router package", packageOf(estate, router.packageCode)) : undefined,
    job.attempt("refresh times", refreshesOf(estate, router.uuid), router),
    askedConnection && readPeer(askedConnection, true),
    job.sweep(
      others.map((other) => [other.uuid, other] as const),
      examine,
    ),
  ]);
  const routeLimit = routerPackage?.maxRoutes[family];
  return { target, router, table, routeLimit, refreshes, peers: asked ? [asked, ...otherPeers] : otherPeers, asked };
}
