// The single reads behind the network value. Each is made once, and one that fails is recorded as unread.
import type { ConnectionRef, PlannedEnd, PolicyRef } from "../change/alteration.ts";
import { isUnauthenticated } from "../fabric/client/errors.ts";
import { MOST_VALUES } from "../query/dialect.ts";
import type { Estate } from "../query/estate.ts";
import { distinct } from "../query/resource.ts";
import { type Connection, routerEnd } from "../resources/connections/model.ts";
import { CONNECTIONS } from "../resources/connections/search.ts";
import type { Port } from "../resources/ports/model.ts";
import { PORTS } from "../resources/ports/search.ts";
import { refreshTimesOf } from "../resources/probes/model.ts";
import { refreshesOf } from "../resources/probes/search.ts";
import { AGGREGATION, attachmentsOn, FILTER, rulesOf } from "../resources/route-policies/search.ts";
import { packageOf, ROUTERS } from "../resources/routers/search.ts";
import { type RouteTableName, snapshotTimeOf } from "../resources/routes/model.ts";
import { routesOf } from "../resources/routes/search.ts";
import { sessionsOf } from "../resources/routing-protocols/search.ts";
import { readAlertRules, streamsOf } from "../resources/streams/search.ts";
import { Failure } from "../util/failure.ts";
import { chunks, groupBy } from "../util/lists.ts";
import { networkText } from "../util/prefixes.ts";
import { DAY_MS } from "../util/time.ts";
import { carriesTraffic } from "./leg-status.ts";
import { endsOf } from "./links.ts";
import { withDoubts, withOverflowDoubts } from "./route-flow.ts";
import { ifRead, isUnread, type Leg, type NetworkState, type Read, type RouterState } from "./state.ts";
import { worseOf } from "./traffic.ts";
import { readLastUsage, WEEK_MS } from "./usage.ts";

/** Gives `undefined` for a read that the answer can do without. `subject` is what the read is about. */
export type Attempt = <T>(
  what: string,
  reading: Promise<T>,
  subject?: { uuid: string; name?: string },
) => Promise<T | undefined>;

const POLICY_KINDS = { filter: FILTER, aggregation: AGGREGATION };

function attemptOn({ scope }: Estate): Attempt {
  return (_what, reading) =>
    reading.catch((error) => {
      scope.signal?.throwIfAborted();
      if (!(error instanceof Failure) || isUnauthenticated(error)) throw error;
      return undefined;
    });
}

export class NetworkReader {
  /** The stand-in ids of what a plan will make. Fabric is not asked about them. */
  readonly planned = new Set<string>();
  /** The connections whose traffic the caller can do without. No overload is then found on them. */
  readonly unmeasured = new Set<string>();
  readonly #estate: Estate;
  readonly #attempt: Attempt;
  readonly #reads = new Map<string, Promise<unknown>>();
  readonly #connections = new Map<string, Connection>();
  readonly #parts = new Map<string, Omit<Leg, "connection">>();
  readonly #network: NetworkState;

  constructor(estate: Estate, now: number, attempt = attemptOn(estate)) {
    this.#estate = estate;
    this.#attempt = attempt;
    const [unreadLegs, unreadGroups] = [new Set<string>(), new Set<string>()];
    const maps = { legs: new Map(), ports: new Map(), routers: new Map(), policies: new Map() };
    this.#network = { now, hasProjectList: !!estate.scope.projects, unreadLegs, unreadGroups, ...maps };
  }

  /** Saves the reads of whole services, and of ports, that the caller has listed already. */
  know(services: Iterable<Connection[]>, ports: readonly Port[] = []): void {
    for (const legs of services) {
      for (const leg of legs) this.#reads.set(`connection ${leg.uuid}`, Promise.resolve(leg));
      this.#reads.set(`group ${legs[0]?.redundancyGroup}`, Promise.resolve(legs));
    }
    for (const port of ports) {
      this.#reads.set(`port ${port.uuid}`, Promise.resolve(port));
      this.#network.ports.set(port.uuid, port);
    }
  }

  /** Saves the search for each router's connections, for a caller that has listed every connection. */
  knowMembers(everyConnection: readonly Connection[]): void {
    const ends = everyConnection.flatMap((connection) =>
      connection.dead
        ? []
        : endsOf(connection).flatMap(({ kind, uuid }) => (kind === "router" && uuid ? { uuid, connection } : [])),
    );
    for (const [uuid, own] of groupBy(ends, ({ uuid }) => uuid))
      this.#reads.set(`router's connections ${uuid}`, Promise.resolve(own.map(({ connection }) => connection)));
  }

  /** What has been read so far, of every connection or of these alone. */
  network(connections: Iterable<Connection> = this.#connections.values()): NetworkState {
    const legs = new Map<string, Leg>();
    for (const connection of connections) {
      const { uuid } = connection;
      const leg = { ...this.#parts.get(uuid), connection };
      // What a leg carried before it went down is on its partners already.
      const isIdle = !isUnread(leg.traffic) && !carriesTraffic(this.#network, leg, "possible");
      legs.set(uuid, isIdle ? { ...leg, traffic: undefined } : leg);
    }
    return withOverflowDoubts(withDoubts({ ...this.#network, legs }));
  }

  async readConnection(uuid: string): Promise<Connection | undefined> {
    const connection = ifRead(await this.#read("connection", uuid, () => this.#estate.get(CONNECTIONS, uuid)));
    // A search can lag behind a write, so the connection's own record wins over what a search gave.
    if (connection) this.#connections.set(uuid, connection);
    else this.#network.unreadLegs.add(uuid);
    return connection;
  }

  async readLegs(connection: Connection): Promise<Connection[]> {
    this.keep([connection]);
    const group = await this.readGroups([connection.redundancyGroup]);
    return [connection, ...group.filter(({ uuid }) => uuid !== connection.uuid)];
  }

  async readGroups(ids: (string | undefined)[]): Promise<Connection[]> {
    const groups = distinct(...ids).filter((id) => !this.planned.has(id));
    const unasked = groups.filter((id) => !this.#reads.has(`group ${id}`));
    for (const some of chunks(unasked, MOST_VALUES)) {
      const search = this.#estate.all(CONNECTIONS, { where: { redundancy_group: some } });
      const found = this.#attempt("redundant partners", search);
      for (const id of some)
        this.#reads.set(
          `group ${id}`,
          found.then((all) => all?.filter(({ redundancyGroup }) => redundancyGroup === id)),
        );
    }
    const legsIn = async (id: string) => {
      const legs = (await this.#reads.get(`group ${id}`)) as Connection[] | undefined;
      if (!legs) this.#network.unreadGroups.add(id);
      return legs ?? [];
    };
    return this.keep((await Promise.all(groups.map(legsIn))).flat());
  }

  async readMembers(uuid: string): Promise<Connection[]> {
    if (this.planned.has(uuid)) return [];
    const [members, router] = await Promise.all([
      this.#read("router's connections", uuid, () => this.#estate.all(CONNECTIONS, { where: { router_uuid: uuid } })),
      this.#estate.scope.projects && this.#routerRecord(uuid),
    ]);
    if (isUnread(members)) this.#router(uuid).members = members;
    else if (members.length < (ifRead(router)?.connectionCount ?? 0))
      this.#router(uuid).members = { unread: "connections in other projects" };
    return this.keep(ifRead(members) ?? []);
  }

  async readSessions({ uuid, router }: ConnectionRef): Promise<void> {
    if (router)
      this.#leg(uuid).sessions = await this.#read("routing protocols", uuid, () => sessionsOf(this.#estate, uuid));
  }

  async readPolicies({ uuid }: ConnectionRef): Promise<unknown> {
    const read = async (kind: PolicyRef["kind"], field: "filters" | "aggregations") => {
      const attached = await this.#read(`route ${field}`, uuid, async () =>
        (await attachmentsOn(this.#estate, POLICY_KINDS[kind], uuid)).map(({ row: _, ...attachment }) => attachment),
      );
      this.#leg(uuid)[field] = attached;
      return Promise.all((ifRead(attached) ?? []).map((each) => this.readPolicy({ kind, uuid: each.uuid })));
    };
    return Promise.all([read("filter", "filters"), read("aggregation", "aggregations")]);
  }

  async readPolicy({ kind, uuid }: PolicyRef): Promise<void> {
    if (this.planned.has(uuid)) return;
    const read = async () => {
      const calls = POLICY_KINDS[kind];
      const [policy, rules] = await Promise.all([
        this.#estate.get(calls.resource, uuid),
        rulesOf(this.#estate, calls, uuid),
      ]);
      return { ...policy, rules };
    };
    this.#network.policies.set(uuid, await this.#read(`route ${kind} rules`, uuid, read));
  }

  async readTable(table: "received" | "advertised", { uuid, router }: ConnectionRef): Promise<void> {
    if (router) this.#leg(uuid)[table] = await this.#snapshot(table, uuid, router);
  }

  async readRouter(uuid: string, withLimits = false): Promise<void> {
    if (this.planned.has(uuid)) return;
    const readLimits = async () => {
      const code = ifRead(await this.#routerRecord(uuid))?.packageCode;
      const read = async () => (await packageOf(this.#estate, code ?? "")).maxRoutes;
      if (code) this.#router(uuid).limits = await this.#read("route limits", code, read);
    };
    const [table] = await Promise.all([this.#snapshot("active", uuid, uuid), withLimits && readLimits()]);
    this.#router(uuid).table = table;
  }

  async readEnd({ kind, uuid }: PlannedEnd): Promise<void> {
    if (kind !== "port" || !uuid || this.planned.has(uuid)) return;
    this.#network.ports.set(uuid, await this.#read("port", uuid, () => this.#estate.get(PORTS, uuid)));
  }

  /** A week covers the quiet days, and comes as hourly means. The last day comes in samples that show bursts. */
  async readTraffic(uuid: string): Promise<void> {
    if (this.unmeasured.has(uuid)) return;
    const usageOver = (spanMs: number) => readLastUsage(this.#estate, uuid, this.#network.now, spanMs);
    this.#leg(uuid).traffic = await this.#read("traffic", uuid, async () => {
      const [week, day] = await Promise.all([usageOver(WEEK_MS), usageOver(DAY_MS)]);
      return { usage: week && day ? worseOf(week, day) : (week ?? day) };
    });
  }

  async readAlerts(uuid: string, knownStreams?: string[]): Promise<void> {
    if (this.planned.has(uuid)) return;
    this.#leg(uuid).alertRules = await this.#read("alert rules", uuid, async () => {
      const streams = (knownStreams ?? (await streamsOf(this.#estate, uuid))).filter((id) => !this.planned.has(id));
      const rulesIn = (id: string) => this.once(`stream ${id}`, () => readAlertRules(this.#estate, id));
      return (await Promise.all(streams.map(rulesIn))).flat().filter(({ dead }) => !dead);
    });
  }

  #snapshot(table: RouteTableName, owner: string, router: string) {
    return this.#read(`${table} routes`, owner, async () => {
      const [rows, refreshes] = await Promise.all([
        routesOf(this.#estate, table, owner),
        this.#read("refresh times", router, () => refreshesOf(this.#estate, router)),
      ]);
      this.#router(router).refreshes = refreshes;
      return {
        routes: rows.map((route) => ({ ...route, text: networkText(route.prefix) })),
        takenAt: snapshotTimeOf(rows, refreshTimesOf(ifRead(refreshes) ?? [], table, owner)),
      };
    });
  }

  async #routerRecord(uuid: string) {
    const router = await this.#read("router", uuid, () => this.#estate.get(ROUTERS, uuid));
    this.#router(uuid).router = router;
    return router;
  }

  keep(connections: Connection[]): Connection[] {
    for (const each of connections) {
      if (!this.#connections.has(each.uuid)) this.#connections.set(each.uuid, each);
      const { uuid, name } = routerEnd(each) ?? {};
      if (uuid) this.#router(uuid).name ??= name;
    }
    return connections;
  }

  #leg(uuid: string): Omit<Leg, "connection"> {
    const parts = this.#parts.get(uuid) ?? {};
    this.#parts.set(uuid, parts);
    return parts;
  }

  #router(uuid: string): RouterState {
    const router = this.#network.routers.get(uuid) ?? {};
    this.#network.routers.set(uuid, router);
    return router;
  }

  #read<T>(what: string, uuid: string, read: () => Promise<T>): Promise<Read<T>> {
    return this.once(`${what} ${uuid}`, async () => {
      const subject = { uuid, name: this.#connections.get(uuid)?.name };
      return (await this.#attempt(what, read(), subject)) ?? { unread: what };
    });
  }

  once<T>(key: string, read: () => Promise<T>): Promise<T> {
    const reading = (this.#reads.get(key) as Promise<T> | undefined) ?? read();
    this.#reads.set(key, reading);
    return reading;
  }
}
