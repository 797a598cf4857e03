import { Refusal } from "./errors.ts";
import { dispatch, type World } from "./http/dispatch.ts";
import { type Parameter, parametersOf, ROUTES, type Route } from "./http/routes.ts";
import { at, type Row } from "./json.ts";
import type { Ids } from "./seed/index.ts";
import { DAY, iso } from "./state/clock.ts";
import { ROOT } from "./state/collection.ts";
import type { Organisation } from "./state/organisation.ts";

type Params = Record<string, string>;

export interface SampleCall {
  method: string;
  /** With the path parameters filled in, and without the query. */
  path: string;
  params: Params;
  query: Record<string, string | number>;
  body?: Row;
}

const where = (conditions: Record<string, string>): Row => ({
  and: Object.entries(conditions).map(([property, value]) => ({ property, operator: "=", values: [value] })),
});

/** What a read needs besides the rows that its path names. */
function extras(ids: Ids, now: number): Record<string, Partial<SampleCall>> {
  const filtered = (conditions: Record<string, string>) => ({
    body: { filter: where(conditions), pagination: { offset: 0, limit: 10 } },
  });
  const unpaged = (conditions: Record<string, string>) => ({ body: { filter: where(conditions) } });
  const port = { asset: "ports", assetId: ids.port };
  const subject = { "/subject": `/fabric/v4/ports/${ids.port}` };
  const usage = "equinix.fabric.port.bandwidth_rx.usage";
  const day = { startDateTime: iso(now - DAY), endDateTime: iso(now) };
  const inProduction = { "/project/projectId": ids.projects.production };
  return {
    searchPorts: { body: { filter: { or: [where(inProduction)] } } },
    searchPrices: unpaged({
      "/type": "CLOUD_ROUTER_PRODUCT",
      "/router/location/metroCode": "DC",
      "/router/package/code": "STANDARD",
    }),
    searchMetrics: filtered({ ...subject, "/name": usage }),
    searchCloudEvents: filtered(subject),
    searchLastOpEvents: filtered(subject),
    searchStreamSubscriptions: filtered({ "/streamUuid": ids.stream }),
    searchIpBlocks: filtered(inProduction),
    searchExchangeService: filtered(inProduction),
    searchRouteFilters: filtered(inProduction),
    searchRouteAggregations: filtered(inProduction),
    validateConnections: unpaged({
      "/zSide/accessPoint/port/uuid": ids.port,
      "/zSide/accessPoint/linkProtocol/vlanTag": "4000",
    }),
    validateRoutingProtocol: unpaged({ "/directIpv4/equinixIfaceIp": "192.0.2.1/30" }),
    getCloudEventByAssetId: { params: port },
    getStreamAssetByUuid: { params: port },
    getStreamDevice: { params: { deviceId: ids.secondVirtualDevice } },
    getMetricByAssetId: { params: port, query: { name: usage } },
    getMetricByName: { query: { name: "equinix.fabric.metro.*.latency", value: "last" } },
    getPortStatsByPortUuid: { query: day },
    getConnectionStatsByPortUuid: { query: { ...day, viewPoint: "aSide" } },
    getAllowedInterfaces: { query: { deviceManagementType: "SELF-CONFIGURED", core: 2 } },
    getDeviceBackups: { query: { virtualDeviceUuid: ids.virtualDevice } },
  };
}

/** Every way of filling a path's parameters with rows that exist. */
function* fillings(org: Organisation, [parameter, ...rest]: Parameter[], parent: Row): Generator<Params> {
  if (!parameter?.collection) return yield {};
  const collection = org.store[parameter.collection];
  for (const row of collection.under(parent)) {
    for (const params of fillings(org, rest, row)) yield { [parameter.name]: collection.idOf(row), ...params };
  }
}

function findsSomething(world: World, route: Route, { params, query, body }: SampleCall): boolean {
  const text = Object.fromEntries(Object.entries(query).map(([name, value]) => [name, String(value)]));
  try {
    const data = at(
      dispatch(world, "admin", route, params, { query: text, headers: {}, rawBody: "", body, dryRun: false }).body,
      "/data",
    );
    return !Array.isArray(data) || data.length > 0;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** A call of a read operation that succeeds and returns at least one row. */
export function sampleCall(world: World, ids: Ids, operation: string): SampleCall {
  const route = ROUTES.find((each) => each.operation === operation && each.handler.effect === "read");
  if (!route) throw new Error(`${operation} is not a read that the simulator answers`);
  const { method, segments } = route;
  const extra = extras(ids, world.clock.now())[operation];
  for (const found of fillings(world.organisationOf("admin"), parametersOf(route), ROOT)) {
    const params = { ...found, ...extra?.params };
    const path = segments.map((segment) => (typeof segment === "string" ? segment : params[segment.name])).join("/");
    const body = method === "POST" ? { body: { pagination: { offset: 0, limit: 20 } } } : {};
    const call = { method, path, query: {}, ...body, ...extra, params };
    if (findsSomething(world, route, call)) return call;
  }
  throw new Error(`This estate is too small to have anything for ${operation}`);
}
