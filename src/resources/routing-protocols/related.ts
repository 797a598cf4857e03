import type { Estate } from "../../query/estate.ts";
import type { Related } from "../../query/search/get-one.ts";
import { type Connection, routerEnd } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { policiesShown } from "../route-policies/related.ts";
import { AGGREGATION, FILTER } from "../route-policies/search.ts";
import { protocolsOf } from "./search.ts";

async function protocolsShown(estate: Estate, connectionId: string) {
  const protocols = await protocolsOf(estate, connectionId);
  return {
    interfaces: protocols.flatMap(({ uuid, interfaces }) =>
      Object.values(interfaces).flatMap((address) => (address ? { routing_protocol_uuid: uuid, address } : [])),
    ),
    bgp_sessions: protocols
      .flatMap(({ sessions }) => sessions)
      .map((session) => ({
        routing_protocol_uuid: session.protocolUuid,
        family: session.family,
        state: session.state,
        since: session.since,
        peer_ip: session.peerIp,
        equinix_ip: session.equinixIp,
        peer_asn: session.asn,
        equinix_asn: session.equinixAsn,
        bfd: session.bfd.enabled,
        has_key: session.hasKey,
      })),
  };
}

export const ROUTING_OF_CONNECTION: Related<Connection> = {
  resource: CONNECTIONS,
  appliesTo: (connection) => routerEnd(connection) !== undefined,
  reads: {
    "routing protocols": protocolsShown,
    "route filters": async (estate, uuid) => ({ route_filters: await policiesShown(estate, FILTER, uuid) }),
    "route aggregations": async (estate, uuid) => ({
      route_aggregations: await policiesShown(estate, AGGREGATION, uuid),
    }),
  },
};
