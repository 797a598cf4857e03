import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { type BgpSession, protocolOf, type RoutingProtocol } from "./model.ts";

/** A connection's live routing protocols. */
export async function protocolsOf(estate: Estate, connectionId: string): Promise<RoutingProtocol[]> {
  const protocols = await estate.scan(callTo("getConnectionRoutingProtocols", { path: { connectionId } }), protocolOf);
  return protocols.filter(({ dead }) => !dead);
}

/** A connection's BGP sessions, IPv4 first. */
export async function sessionsOf(estate: Estate, connectionId: string): Promise<BgpSession[]> {
  return (await protocolsOf(estate, connectionId)).flatMap(({ sessions }) => sessions);
}
