import { demand, demandOneOf } from "../errors.ts";
import { at, numberAt, type Row, rowAt, textAt } from "../json.ts";
import { create, type Rules } from "../state/lifecycle.ts";
import type { Actor, Organisation } from "../state/organisation.ts";
import { FAMILIES, familyOf, longestMatch } from "./addresses.ts";
import { usualLatency } from "./metros.ts";
import { LIVE_TABLES, prefixOf, refreshTable, type TableName } from "./route-tables.ts";
import { sessionOf } from "./routing-protocols.ts";
import { referenceTo } from "./vlans.ts";

const REFRESHES: Record<string, TableName | undefined> = {
  BGP_SESSION_STATUS_UPDATE: undefined,
  ROUTE_TABLE_ENTRY_UPDATE: "active",
  RECEIVED_ROUTE_ENTRY_UPDATE: "received",
  ADVERTISED_ROUTE_ENTRY_UPDATE: "advertised",
};

function memberOf(org: Organisation, router: Row, body: Row, property: string): Row {
  const connection = org.members.get(router)?.find(({ uuid }) => uuid === at(body, property));
  demand(connection, property, "Name a connection on this router");
  return connection;
}

function routeCounts(routes: Row[]): Row {
  const counts = FAMILIES.flatMap((family) => {
    const prefixes = routes.filter(({ type }) => type === `IPv${family}_BGP_ROUTE`).map(({ prefix }) => prefix);
    return [
      [`bgpIpv${family}RoutesCount`, prefixes.length],
      [`distinctIpv${family}PrefixesCount`, new Set(prefixes).size],
    ];
  });
  return Object.fromEntries(counts);
}

export const routerActions: Rules = {
  name: "routerActions",

  draft({ org }, body, router) {
    demandOneOf(body.type, Object.keys(REFRESHES), "/type");
    const table = REFRESHES[textAt(body, "/type")];
    if (table === "active" || (!table && !body.connection)) return { type: body.type, router: referenceTo(router) };
    return { type: body.type, connection: referenceTo(memberOf(org, router, body, "/connection/uuid")) };
  },

  settle({ org, now }, action, router) {
    const table = REFRESHES[textAt(action, "/type")];
    if (!table) return;
    const connection = org.store.connections.find(at(action, "/connection/uuid"));
    const operation = routeCounts(refreshTable(org, table, connection ?? router, now));
    org.store.routerActions.update(action, { [connection ? "connection" : "router"]: { operation } });
  },
};

export function refreshAllTables(actor: Actor, router: Row): void {
  for (const [type, table] of Object.entries(REFRESHES)) {
    const scopes = table === "received" || table === "advertised" ? (actor.org.members.get(router) ?? []) : [undefined];
    for (const connection of scopes) create(actor, routerActions, { type, connection }, router);
  }
}

function ping(destinationIp: string, request: Row, roundTrip: number | undefined): Row {
  const packetsTransmitted = numberAt(request, "/count") || 5;
  const packetsReceived = roundTrip ? packetsTransmitted : 0;
  const times = roundTrip && { rttMin: roundTrip, rttAvg: roundTrip, rttMax: roundTrip, rttStdDev: 0 };
  return {
    output: `${destinationIp}: ${packetsTransmitted} sent, ${packetsReceived} received`,
    outputStructuredPing: {
      destinationIp,
      packetsTransmitted,
      packetsReceived,
      packetsLossPercent: roundTrip ? 0 : 100,
      ...times,
    },
  };
}

const traceroute = (destinationIp: string, request: Row, roundTrip: number | undefined): Row => ({
  output: roundTrip ? `1 ${destinationIp} ${roundTrip} ms` : "1 *",
  outputStructuredTraceroute: {
    destinationIp,
    hopsMax: numberAt(request, "/hopsMax") || 20,
    hops: [{ hop: 1, probes: roundTrip ? [{ ip: destinationIp, rtt: roundTrip }] : [] }],
  },
});

/** No packet is sent: an address answers when the router's live table has a route to it. */
export const routerCommands: Rules = {
  name: "routerCommands",
  required: ["/project/projectId", "/request/destination"],

  draft({ org }, body, router) {
    demandOneOf(body.type, ["PING_COMMAND", "TRACEROUTE_COMMAND"], "/type");
    demand(
      at(body, "/project/projectId") === at(router, "/project/projectId"),
      "/project/projectId",
      "Give the router's project",
    );
    memberOf(org, router, body, "/request/sourceConnection/uuid");
    return body;
  },

  settle({ org }, command, router) {
    const request = rowAt(command, "/request");
    const destination = textAt(request, "/destination");
    const route = longestMatch(LIVE_TABLES.active(org, router), prefixOf, destination);
    const via = org.store.connections.find(at(route, "/connection/uuid"));
    const session = via && sessionOf(org, via, familyOf(destination));
    const peerIsSilent = session?.enabled && at(session, "/operation/operationalStatus") === "DOWN";
    const metro = (side: string) => textAt(via, `/${side}/accessPoint/location/metroCode`);
    const roundTrip = via && !peerIsSilent ? usualLatency(metro("aSide"), metro("zSide")) : undefined;
    org.store.routerCommands.update(command, {
      response: (command.type === "PING_COMMAND" ? ping : traceroute)(destination, request, roundTrip),
    });
  },
};
