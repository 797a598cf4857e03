// Each job as a competent model would do it with one tool an endpoint. It makes no mistake and never repeats a call,
// and follows a lead only where an earlier reply gave one.
import type { Ids } from "../../src/simulator/index.ts";
import { at, type JsonRecord, listAt, numberAt, textAt } from "../../src/util/json.ts";
import { endOf, isAlive, metroOf } from "../rig/truth.ts";
import { type Transcript, where } from "./transcript.ts";

const DAY_MS = 86_400_000;
const METRICS_PAGE = 10;

const lastDays = (days: number) =>
  where({ "/time": [Date.now() - days * DAY_MS, Date.now()].map((time) => new Date(time).toISOString()) }, "BETWEEN");
const isUp = (connection: unknown) => at(connection, "operation", "equinixStatus") === "PROVISIONED";
const isRouted = (connection: unknown) => isUp(connection) && at(endOf(connection, "aSide"), "router") !== undefined;
const connectionsIn = async (peer: Transcript) => (await peer.all("searchConnections")).filter(isAlive);

async function inventory(peer: Transcript) {
  return {
    connections: await connectionsIn(peer),
    ports: (await peer.all("getPorts")).filter(isAlive),
    routers: (await peer.all("searchCloudRouters")).filter(isAlive),
  };
}

function metrics(peer: Transcript, subject: string, names: string[], more: JsonRecord[]) {
  const and = [
    ...where({ "/subject": `/fabric/v4/${subject}` }),
    ...where({ "/name": names.map((name) => `equinix.fabric.${name}`) }, "IN"),
    ...more,
  ];
  return peer.all("searchMetrics", { filter: { and } }, METRICS_PAGE);
}

/** Reads everything and each routed connection's BGP, and gives the connections with a session that is not up. */
export async function inventoryWithBgp(peer: Transcript) {
  const found = await inventory(peer);
  const unwell = [];
  for (const connection of found.connections.filter(isRouted)) {
    const protocols = await peer.all("getConnectionRoutingProtocols", { connectionId: connection.uuid });
    const sessions = protocols
      .flatMap(({ bgpIpv4, bgpIpv6 }) => [bgpIpv4, bgpIpv6])
      .filter((each) => at(each, "enabled"));
    if (sessions.some((session) => at(session, "operation", "operationalStatus") !== "UP")) unwell.push(connection);
  }
  return { ...found, unwell };
}

export async function health(peer: Transcript) {
  const { connections, unwell } = await inventoryWithBgp(peer);
  await peer.all("searchServiceTokens", { filter: { and: where({ "/state": "ACTIVE" }) } });
  for (const { uuid } of [...unwell, ...connections.filter((connection) => !isUp(connection))]) {
    const and = [...where({ "/subject": `/fabric/v4/connections/${uuid}` }), ...lastDays(7)];
    await peer.all("searchCloudEvents", { filter: { and } });
  }
}

export async function capacity(peer: Transcript) {
  const directions = ["rx", "tx"];
  const daily = [...lastDays(7), ...where({ "/interval": "P1D" })];
  for (const { uuid, bandwidth } of (await connectionsIn(peer)).filter(isUp)) {
    const names = directions.map((way) => `connection.bandwidth_${way}.usage_summary`);
    const usage = await metrics(peer, `connections/${uuid}`, names, [
      ...lastDays(7),
      ...where({ "/interval": "PT0M" }),
    ]);
    const isHot = usage.some((metric) => (numberAt(metric, "summary", "p95") ?? 0) > 0.8e6 * Number(bandwidth));
    const drops = directions.flatMap((way) =>
      ["aside", "zside"].map((side) => `connection.packets_dropped_${way}_${side}_rateexceeded.count`),
    );
    if (isHot) await metrics(peer, `connections/${uuid}`, drops, daily);
  }
  for (const { uuid } of (await peer.all("getPorts")).filter(({ state }) => state === "ACTIVE")) {
    const names = directions.flatMap((way) => [`port.bandwidth_${way}.usage`, `port.packets_erred_${way}.count`]);
    await metrics(peer, `ports/${uuid}`, names, daily);
  }
}

export async function monitoring(peer: Transcript) {
  await connectionsIn(peer);
  await peer.all("getPorts");
  for (const { uuid: streamId } of await peer.all("getStreams")) {
    await peer.all("searchStreamAssets", { filter: { and: where({ "/streamUuid": streamId }) } });
    await peer.all("getStreamAlertRules", { streamId });
    await peer.all("getStreamSubscriptions", { streamId });
  }
}

function connectionProduct(connection: JsonRecord): JsonRecord {
  const ends = (["aSide", "zSide"] as const).flatMap((side) => [
    [`/connection/${side}/accessPoint/type`, at(endOf(connection, side), "type")],
    [
      `/connection/${side}/accessPoint/location/metroCode`,
      metroOf(endOf(connection, side)) ?? metroOf(endOf(connection, "aSide")),
    ],
  ]);
  const { type, bandwidth } = connection;
  return {
    "/type": "VIRTUAL_CONNECTION_PRODUCT",
    "/connection/type": type,
    "/connection/bandwidth": bandwidth,
    ...Object.fromEntries(ends),
  };
}

export async function cost(peer: Transcript) {
  const { connections, ports, routers } = await inventory(peer);
  const products = [
    ...connections.filter(isUp).map(connectionProduct),
    ...ports.map((port) => ({
      "/type": "VIRTUAL_PORT_PRODUCT",
      "/account/accountNumber": at(port, "account", "accountNumber"),
      "/port/location/ibx": at(port, "location", "ibx"),
      "/port/type": port.type,
      "/port/bandwidth": port.physicalPortsSpeed,
    })),
    ...routers.map((router) => ({
      "/type": "CLOUD_ROUTER_PRODUCT",
      "/router/location/metroCode": metroOf(router),
      "/router/package/code": at(router, "package", "code"),
    })),
  ];
  for (const product of new Map(products.map((each) => [JSON.stringify(each), each])).values())
    await peer.call("searchPrices", { filter: { and: where(product) } });
}

export async function route(
  peer: Transcript,
  { router: routerId, routerConnection: connectionId }: Ids,
  prefix: string,
) {
  const ofPrefix = { filter: { and: where({ "/prefix": prefix }) } };
  await peer.call("getConnectionByUuid", { connectionId });
  await peer.all("getConnectionRoutingProtocols", { connectionId });
  const [installed] = await peer.all("searchCloudRouterRoutes", { routerId, ...ofPrefix });
  await peer.all("searchConnectionReceivedRoutes", {
    connectionId: textAt(installed, "connection", "uuid"),
    ...ofPrefix,
  });
  await peer.all("searchConnectionAdvertisedRoutes", { connectionId });
  await peer.all("getConnectionRouteAggregations", { connectionId });
  for (const { uuid: routeFilterId } of await peer.all("getConnectionRouteFilters", { connectionId }))
    await peer.all("getRouteFilterRules", { routeFilterId });
}

export async function vlan(peer: Transcript, ports: string[]) {
  await peer.all("searchPorts", { filter: { or: ports.map((uuid) => ({ and: where({ "/uuid": uuid }) })) } });
  const taken = [];
  for (const portUuid of ports) taken.push(...listAt(await peer.call("getVlans", { portUuid }), "data"));
  const highest = Math.max(1, ...taken.map((row) => numberAt(row, "vlanTagMax") ?? numberAt(row, "vlanTag") ?? 0));
  for (const uuid of ports) {
    const asked = { "/zSide/accessPoint/port/uuid": uuid, "/zSide/accessPoint/linkProtocol/vlanTag": highest + 1 };
    await peer.call("validateConnections", { filter: { and: where(asked) } });
  }
}

export async function latency(peer: Transcript, one: string, other: string) {
  await peer.call("getMetroByCode", { metroCode: one });
  for (const [from, to] of [
    [one, other],
    [other, one],
  ]) {
    const names = ["latency", "jitter_avg"].map((figure) => `metro.${from}_${to}.${figure}`.toLowerCase());
    await metrics(peer, `metros/${from}`, names, [...lastDays(1), ...where({ "/interval": "PT1H" })]);
    const between = { "/aSide/accessPoint/location/metroCode": from, "/zSide/accessPoint/location/metroCode": to };
    await peer.all("searchConnections", { filter: { and: where(between) } });
  }
}

/** The peer has no list of projects, so it is told them. */
export async function changes(peer: Transcript, { projects }: Ids) {
  const and = [...where({ "/equinixproject": Object.values(projects) }, "IN"), ...lastDays(7)];
  await peer.all("searchCloudEvents", { filter: { and } });
}
