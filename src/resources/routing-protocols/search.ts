import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { type BgpSession, protocolOf, type RoutingProtocol } from "./model.ts";

/** A connection's live routing protocols, each with the record in which an update finds the current values. */
export async function protocolRecordsOf(estate: Estate, connectionId: string) {
  const call = callTo("getConnectionRoutingProtocols", { path: { connectionId } });
  const records = await estate.scan(call, (row) => ({ view: protocolOf(row), row }));
  return records.filter(({ view }) => !view.dead);
}

export async function protocolsOf(estate: Estate, connectionId: string): Promise<RoutingProtocol[]> {
  return (await protocolRecordsOf(estate, connectionId)).map(({ view }) => view);
}

/** A connection's BGP sessions, IPv4 first. */
export function sessionsOf(estate: Estate, connectionId: string): Promise<BgpSession[]> {
  return estate.reuse({ key: ["sessions", connectionId], about: connectionId }, async (source) =>
    (await protocolsOf(source, connectionId)).flatMap(({ sessions }) => sessions),
  );
}

/** Each routed connection of a router, with its protocols. */
export async function routingOn(estate: Estate, routerId: string, exceptConnectionId?: string) {
  const connections = await estate.all(CONNECTIONS, { where: { router_uuid: routerId } });
  const routed = connections.filter(({ uuid, type }) => uuid !== exceptConnectionId && type === "IP_VC");
  return Promise.all(
    routed.map(async (connection) => ({ connection, protocols: await protocolsOf(estate, connection.uuid) })),
  );
}
