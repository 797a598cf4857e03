import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { type OperationId, operationOf } from "../../src/fabric/catalogue.ts";
import { exampleOf } from "../../src/mcp/describe/operations.ts";

export const tokensIn = (value: unknown) => countTokens(JSON.stringify(value));

export const leaf = (property: string, operator: string, ...values: unknown[]) => ({ property, operator, values });
export const filtered = (...and: object[]) => ({ body: { filter: { and } } });

/** A search result's rows as objects. */
export const recordsOf = ({ columns, rows }: any): any[] =>
  rows.map((row: unknown[]) => Object.fromEntries(columns.map((name: string, index: number) => [name, row[index]])));

export const uuidsOf = (rows: readonly any[]) => rows.map((row) => row.uuid).sort();

const DEAD = /^(DEPROVISIONED|DELETED|CANCELLED|REJECTED|REJECTED_ACK|PENDING_DELETE)$/;
export const isDead = (row: any) => DEAD.test(row.state) || DEAD.test(row.operation?.equinixStatus);
export const liveConnections = (simulator: any): any[] =>
  simulator.estate.connections.filter((row: any) => !isDead(row));

/** Every result of a call, by following its cursor. */
export async function everyPage(server: any, tool: string, args: object): Promise<any[]> {
  const pages = [await server.call(tool, args)];
  while (pages.at(-1).next_cursor) pages.push(await server.call(tool, { ...args, cursor: pages.at(-1).next_cursor }));
  return pages;
}

/** The requests to Fabric that some work causes, token requests aside. */
export async function requestsDuring(simulator: any, work: () => Promise<unknown>): Promise<any[]> {
  const before = simulator.requests.length;
  await work();
  return simulator.requests.slice(before).filter((request: any) => request.operation !== "token");
}

/** Path parameters that name rows of the simulator, with something under them where any has. */
function pathArguments({ estate, ids }: any, operation: OperationId): Record<string, string> {
  const special: Record<string, Record<string, string>> = {
    getCloudEventByAssetId: { asset: "ports", assetId: ids.port },
    getMetricByAssetId: { asset: "connections", assetId: ids.routerConnection },
    getStreamAssetByUuid: { streamId: ids.stream, asset: "ports", assetId: ids.port },
    getStreamDevice: { streamId: ids.stream, deviceId: ids.secondVirtualDevice },
    getCloudEvent: { cloudEventId: estate.cloudEvents[0].id },
    getVirtualDevice: { uuid: ids.virtualDevice },
    getAllowedInterfaces: { deviceType: estate.deviceTypes[0].deviceTypeCode },
    getAccountsWithStatus: { metro: "DC" },
    getConnectionStatsByPortUuid: { connectionId: ids.routerConnection },
    searchConnectionAdvertisedRoutes: { connectionId: ids.routerConnection },
    searchConnectionReceivedRoutes: { connectionId: ids.routerConnection },
    searchCloudRouterRoutes: { routerId: ids.router },
    searchCloudRouterRouteFilterAttachments: { routerId: ids.router },
    searchCloudRouterRouteAggregationAttachments: { routerId: ids.router },
    validateRoutingProtocol: { routerId: ids.router },
  };
  const { path, parameters } = operationOf(operation);
  if (!parameters || special[operation]) return special[operation] ?? {};
  const addresses = Object.values(estate).flatMap((rows) => (Array.isArray(rows) ? rows.map((row) => row.href) : []));
  for (const start of [path.replace(/\/search$/, ""), path.slice(0, path.lastIndexOf("}") + 1)]) {
    const pattern = new RegExp(start.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)"));
    const found = addresses.map((address) => pattern.exec(address)?.groups).find(Boolean);
    if (found) return { ...found };
  }
  throw new Error(`The simulator has no row for ${operation}`);
}

/** The example that fabric_describe gives for a read, with its placeholders filled in. */
export function exampleArguments(simulator: any, operation: OperationId): any {
  const { ids } = simulator;
  const fillers: Record<string, string> = {
    "<connection uuid>": ids.routerConnection,
    "<port uuid>": ids.port,
    "<stream uuid>": ids.stream,
    "<device uuid>": ids.virtualDevice,
    "<project id>": ids.projects.production,
  };
  const text = JSON.stringify(exampleOf(operation).arguments).replace(/<[^>]+>/g, (name) => fillers[name] ?? name);
  return { ...JSON.parse(text), ...pathArguments(simulator, operation) };
}

/** A read's arguments as the hosted server's tool for it takes them. */
export function namedArguments({ body, ...parameters }: any, { renamed }: any) {
  const snakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const named = Object.entries(parameters).map(([parameter, value]) => [
    renamed?.[parameter] ?? snakeCase(parameter).replace(/_id$/, "_uuid"),
    value,
  ]);
  return { ...Object.fromEntries(named), ...body };
}
