import { callTo } from "../fabric/call.ts";
import type { Call } from "../fabric/catalogue.ts";
import { type Aggregate, type AttachedFilter, type Route, routeOf } from "../network/routes.ts";
import { changeLogOf } from "../query/item.ts";
import { routeFilterOf } from "../resources/route-policies/model.ts";
import { type JsonRecord, rowsOf, textAt } from "../util/json.ts";
import { type Family, parsePrefix } from "../util/prefixes.ts";
import type { Named } from "./findings.ts";
import type { Job } from "./job.ts";

export const TABLES = {
  active: { operation: "searchCloudRouterRoutes", owner: "routerId", refresh: "ROUTE_TABLE_ENTRY_UPDATE" },
  received: {
    operation: "searchConnectionReceivedRoutes",
    owner: "connectionId",
    refresh: "RECEIVED_ROUTE_ENTRY_UPDATE",
  },
  advertised: {
    operation: "searchConnectionAdvertisedRoutes",
    owner: "connectionId",
    refresh: "ADVERTISED_ROUTE_ENTRY_UPDATE",
  },
} as const;
export type TableName = keyof typeof TABLES;

// An attachment that waits for BGP is settled, and one on its way in or out may be in force already or still.
const OUT_OF_FORCE = ["DETACHED", "FAILED"];

/** One router's routing in one address family. A policy that several connections share is read once. */
export class RoutingReads {
  readonly #job: Job;
  readonly #family: Family;
  readonly #filters = new Map<string, Promise<AttachedFilter>>();

  constructor(job: Job, family: Family) {
    this.#job = job;
    this.#family = family;
  }

  table(name: TableName, of: Named): Promise<Route[] | undefined> {
    const { operation, owner } = TABLES[name];
    const or = ["BGP", "STATIC", "DIRECT"].map((source) => ({
      property: "/type",
      operator: "=",
      values: [`IPv${this.#family}_${source}_ROUTE`],
    }));
    const call: Call = { operation, path: { [owner]: of.uuid }, body: { filter: { and: [{ or }] } } };
    const ofFamily = (row: JsonRecord) => [routeOf(row)].find((route) => route?.prefix.family === this.#family);
    return this.#job.attempt(`${name} routes`, this.#job.estate.scan(call, ofFamily), of);
  }

  /** When each table was last refreshed, by the table's name and its owner's id. */
  async refreshes(router: Named): Promise<(table: TableName, owner: Named) => string[]> {
    const call: Call = callTo("getCloudRouterActions", {
      path: { routerId: router.uuid },
      query: { state: "SUCCEEDED" },
    });
    const actions = rowsOf(await this.#job.attempt("refresh times", this.#job.estate.read(call), router));
    return (table, owner) =>
      actions
        .filter((action) => action.type === TABLES[table].refresh && action.state === "SUCCEEDED")
        .filter((action) => table === "active" || textAt(action, "connection", "uuid") === owner.uuid)
        .flatMap((action) => changeLogOf(action).updatedAt ?? changeLogOf(action).createdAt ?? []);
  }

  #attached(operation: "getConnectionRouteFilters" | "getConnectionRouteAggregations", { uuid }: Named) {
    return this.#job.estate.scan({ operation, path: { connectionId: uuid } }, (row) =>
      textAt(row, "type")?.includes(`IPv${this.#family}`) &&
      !OUT_OF_FORCE.includes(textAt(row, "attachmentStatus") ?? "")
        ? { uuid: textAt(row, "uuid") ?? "", direction: textAt(row, "direction") }
        : undefined,
    );
  }

  async #readFilter(routeFilterId: string): Promise<AttachedFilter> {
    const { estate } = this.#job;
    const [row, rules] = await Promise.all([
      estate.read(callTo("getRouteFilterByUuid", { path: { routeFilterId } })),
      estate.scan(callTo("getRouteFilterRules", { path: { routeFilterId } }), (rule) => rule),
    ]);
    return { uuid: routeFilterId, name: textAt(row, "name"), ...routeFilterOf(row, rules) };
  }

  filters(connection: Named): Promise<Record<"inbound" | "outbound", AttachedFilter[]> | undefined> {
    const reading = this.#attached("getConnectionRouteFilters", connection).then(async (attached) => {
      const read = ({ uuid }: { uuid: string }) => {
        const filter = this.#filters.get(uuid) ?? this.#readFilter(uuid);
        this.#filters.set(uuid, filter);
        return filter;
      };
      const going = (way: string) => Promise.all(attached.filter(({ direction }) => direction === way).map(read));
      const [inbound, outbound] = await Promise.all([going("INBOUND"), going("OUTBOUND")]);
      return { inbound, outbound };
    });
    return this.#job.attempt("route filters", reading, connection);
  }

  aggregates(connection: Named): Promise<Aggregate[] | undefined> {
    const rulesOf = ({ uuid }: { uuid: string }) =>
      this.#job.estate.scan(callTo("getRouteAggregationRules", { path: { routeAggregationId: uuid } }), (row) => {
        const text = textAt(row, "prefix") ?? "";
        const prefix = row.state === "DEPROVISIONED" ? undefined : parsePrefix(text);
        return prefix && { aggregationUuid: uuid, text, prefix };
      });
    const reading = this.#attached("getConnectionRouteAggregations", connection).then(async (attached) =>
      (await Promise.all(attached.map(rulesOf))).flat(),
    );
    return this.#job.attempt("route aggregations", reading, connection);
  }
}
