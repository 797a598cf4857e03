import { connectionsOn, type Inventory } from "../network/inventory.ts";
import { routerUuidOf } from "../network/links.ts";
import { hasPrefix, matchIn } from "../network/routes.ts";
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
import type { Job } from "./job.ts";
import { readSessions } from "./telemetry.ts";

/** One of a router's connections. What could not be read is absent. */
export interface RoutingPeer {
  connection: Connection;
  /** `unreadable` too where its sessions had no bearing, and were not read. */
  bgp: ReturnType<typeof worstStateOf>;
  received?: Route[];
  /** Whether the question is about what this peer is sent. If not, only its inbound side is read. */
  isAsked: boolean;
  /** Whether the question names it, or its provider. */
  isNamed: boolean;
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
}

export const hasRoute = (table: Route[] = [], target: Prefix) => matchIn(table, target).route !== undefined;

export const announces = ({ received }: Pick<RoutingPeer, "received">, target: Prefix) => hasRoute(received, target);

/** Yes if any table has it, and no only if every one of them was read. */
export function verdictOf(tables: (Route[] | undefined)[], target: Prefix, hasEveryTable = true): boolean | "unknown" {
  if (tables.some((table) => hasRoute(table, target))) return true;
  return hasEveryTable && !tables.includes(undefined) ? false : "unknown";
}

type PeerRole = Pick<RoutingPeer, "isAsked" | "isNamed"> & { needsSessions: boolean | "if_silent" };

/** Reads what bears on one prefix. A filter that several connections share is read once. */
export class RoutingReader {
  readonly #job: Job;
  readonly #target: Prefix;
  readonly #sharedFilters = new Map<string, Promise<RouteFilter>>();

  constructor(job: Job, target: Prefix) {
    this.#job = job;
    this.#target = target;
  }

  table(name: RouteTableName, owner: Named): Promise<Route[] | undefined> {
    return this.#job.attempt(
      `${name} routes`,
      routesOf(this.#job.estate, name, owner.uuid, this.#target.family),
      owner,
    );
  }

  async routeLimit({ packageCode }: Router): Promise<number | undefined> {
    if (!packageCode) return undefined;
    const routerPackage = await this.#job.attempt("router package", packageOf(this.#job.estate, packageCode));
    return routerPackage?.maxRoutes[this.#target.family];
  }

  /** `active` is its router's table. A peer is judged against that, so it is not finished before that has come. */
  async peer(
    connection: Connection,
    active: Route[] | undefined | Promise<Route[] | undefined>,
    { isAsked, isNamed, needsSessions }: PeerRole,
  ): Promise<RoutingPeer> {
    const [job, target] = [this.#job, this.#target];
    const { family } = target;
    const readPolicies = (hasOutbound: boolean) =>
      Promise.all([
        job.attempt("route filters", filtersOn(job.estate, connection.uuid, family, this.#sharedFilters), connection),
        hasOutbound
          ? job.attempt("route aggregations", aggregatesOn(job.estate, connection.uuid, family), connection)
          : undefined,
      ]);
    const receiving = this.table("received", connection);
    const readBgp = async () =>
      needsSessions === true || (needsSessions && !(await receiving)?.length)
        ? readSessions(job, connection)
        : undefined;
    // A named peer's policies are likely to matter, so they do not wait for its tables.
    const [sessions, received, advertised, table, early] = await Promise.all([
      readBgp(),
      receiving,
      isAsked ? this.table("advertised", connection) : undefined,
      active,
      isNamed ? readPolicies(true) : undefined,
    ]);
    const { route } = matchIn(table ?? [], target);
    const isHeldBack = Boolean(route && advertised && !hasPrefix(advertised, route.prefix));
    const [filters, aggregates] =
      early ?? (isHeldBack || announces({ received }, target) ? await readPolicies(isHeldBack) : []);
    const bgp = worstStateOf(sessions?.filter((session) => session.family === family));
    return { connection, bgp, received, isAsked, isNamed, advertised, filters, aggregates };
  }
}

async function findRouter(job: Job, { all, scope }: Inventory, resource: string) {
  const asked = all.connections.find(({ uuid }) => uuid === scope.resource?.uuid);
  const uuid = asked ? routerUuidOf(asked) : scope.resource?.kind === "router" ? scope.resource.uuid : undefined;
  if (!uuid || scope.resource?.dead)
    throw badArgument(`${quoted(resource)} is not a Cloud Router or a live connection on one.`);
  const router = all.routers?.find((one) => one.uuid === uuid) ?? (await job.estate.get(ROUTERS, uuid));
  const connections = asked ? await connectionsOn(job, { kind: "router", uuid }) : all.connections;
  const others = connections.filter((one) => !one.dead && routerUuidOf(one) === uuid && one.uuid !== asked?.uuid);
  return { router, asked, others };
}

/** The inventory is of `resource`, which names a router or a connection on one. */
export async function readRouting(
  job: Job,
  inventory: Inventory,
  resource: string,
  target: Prefix,
): Promise<RouterRouting> {
  const { router, asked, others } = await findRouter(job, inventory, resource);
  const reader = new RoutingReader(job, target);
  const active = reader.table("active", router);
  const [table, routeLimit, refreshes, named, otherPeers] = await Promise.all([
    active,
    reader.routeLimit(router),
    job.attempt("refresh times", refreshesOf(job.estate, router.uuid), router),
    asked && reader.peer(asked, active, { isAsked: true, isNamed: true, needsSessions: true }),
    job.sweep(
      others.map((other) => [other.uuid, other] as const),
      (other) => reader.peer(other, active, { isAsked: !asked, isNamed: false, needsSessions: true }),
    ),
  ]);
  return { target, router, table, routeLimit, refreshes, peers: named ? [named, ...otherPeers] : otherPeers };
}
