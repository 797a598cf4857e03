import type { OperationId } from "../../fabric/catalogue.ts";
import type { JsonRecord } from "../../util/json.ts";

interface Note {
  summary: string;
  /** Further words that a question about it might use. */
  words?: string;
  /** What a caller would otherwise get wrong. */
  tip?: string;
  /** The arguments of its example, beside the path parameters. */
  example?: JsonRecord;
}

const is = (property: string, ...values: string[]) => ({ property, operator: "=", values });
const all = (...and: object[]) => ({ body: { filter: { and } } });
const SNAPSHOT = "This is a snapshot, which the probe tool refresh_routes renews.";
const LAST_DAY = { startDateTime: "24h", endDateTime: "0h" };
const CONNECTION_USAGE = "equinix.fabric.connection.bandwidth_rx.usage";

/** An operation with no note is summed up by the words of its id. */
export const NOTES: Partial<Record<OperationId, Note>> = {
  searchConnections: { summary: "Connections as whole Fabric objects, deleted ones included." },
  searchPorts: { summary: "Ports as whole Fabric objects." },
  searchCloudRouters: { summary: "Cloud Routers as whole Fabric objects." },
  searchServiceTokens: {
    summary: "Service tokens. Each uuid is shown as a handle, which works wherever the UUID does.",
  },
  searchServiceProfiles: { summary: "Service profiles: what providers offer to connect to. Filters take only =." },
  searchEiaServices: { summary: "Internet Access services." },
  searchStreamSubscriptions: {
    summary: "Stream subscriptions: where events and metrics are sent.",
    example: all(is("/streamUuid", "<stream uuid>")),
  },
  searchCloudEvents: {
    summary: "Events of the last 90 days: who changed what, and what went up or down.",
    words: "audit log history happened flap flapping activity",
    tip: "Needs /subject, /equinixproject or /equinixorganization. A trailing * is a wildcard.",
    example: all(is("/equinixproject", "<project id>"), { property: "/time", operator: ">=", values: ["24h"] }),
  },
  searchLastOpEvents: {
    summary: "The latest operational event of each port or connection that is named.",
    example: all({ property: "/subject", operator: "IN", values: ["/fabric/v4/ports/<port uuid>"] }),
  },
  getCloudEventByAssetId: { summary: "Events of one asset. Deprecated: use searchCloudEvents." },
  searchMetrics: {
    summary: "Metrics of one connection, port or metro: traffic, drops, errors, latency.",
    words: "utilisation utilization usage throughput bandwidth packet loss busy jitter",
    tip:
      "Needs one /subject (/fabric/v4/connections|ports/<uuid>, or /fabric/v4/metros/SV) and /name. " +
      "Names start equinix.fabric. then connection.bandwidth_rx.usage (or _tx; bit/s), " +
      "connection.packets_dropped_rx_aside_rateexceeded.count, port.bandwidth_rx.usage, port.packets_erred_rx.count, " +
      "port.packets_dropped_rx.count, metro.sv_dc.latency or metro.sv_dc.jitter_avg. No data is not zero traffic.",
    example: all(is("/subject", "/fabric/v4/connections/<connection uuid>"), is("/name", CONNECTION_USAGE), {
      property: "/dataPoints/endDateTime",
      operator: "BETWEEN",
      values: ["24h", "0h"],
    }),
  },
  getMetricByAssetId: {
    summary: "One metric of one asset. Deprecated: use searchMetrics.",
    example: { asset: "connections", assetId: "<connection uuid>", name: CONNECTION_USAGE },
  },
  getMetricByName: {
    summary: "The latest latency or jitter of every pair of metros.",
    example: { name: "equinix.fabric.metro.*.latency", value: "last" },
  },
  getPortStatsByPortUuid: { summary: "A port's statistics. Deprecated: use searchMetrics.", example: LAST_DAY },
  getConnectionStatsByPortUuid: {
    summary: "A connection's statistics. Deprecated: use searchMetrics.",
    example: { ...LAST_DAY, viewPoint: "aSide" },
  },
  getMetroByCode: {
    summary: "One metro, with its average round-trip latency in ms to each metro that it reaches.",
    words: "rtt delay distance between",
  },
  getConnectionRoutingProtocols: {
    summary: "A Cloud Router connection's BGP sessions and interface addresses.",
    tip: "The session is bgpIpv4.operation.operationalStatus. state only says that it is configured.",
  },
  getConnectionRoutingProtocolAllBgpActions: { summary: "Past clear and reset actions on one routing protocol." },
  searchCloudRouterRoutes: {
    summary: "A Cloud Router's route table.",
    tip: SNAPSHOT,
  },
  searchConnectionAdvertisedRoutes: {
    summary: "Routes that a Cloud Router advertises over one connection.",
    words: "prefix sent announced",
    tip: SNAPSHOT,
  },
  searchConnectionReceivedRoutes: {
    summary: "Routes that a Cloud Router receives over one connection.",
    words: "prefix learned learnt",
    tip: SNAPSHOT,
  },
  searchCloudRouterCommands: { summary: "Past ping and traceroute results of a Cloud Router." },
  getCloudRouterActions: { summary: "Past refreshes of a Cloud Router's snapshots." },
  getCloudRouterPackages: { summary: "Cloud Router packages and their limits.", words: "maximum tier size quota" },
  getConnectionRouteFilters: { summary: "The route filters attached to a connection, with their direction." },
  getConnectionRouteAggregations: { summary: "The route aggregations attached to a connection." },
  getRouteFilterRules: { summary: "The rules of a route filter: the prefixes that it permits.", words: "allow" },
  getRouteAggregationRules: { summary: "The rules of a route aggregation: its summary prefixes." },
  getRouteFilterConnections: { summary: "The connections that use a route filter." },
  getRouteAggregationConnections: { summary: "The connections that use a route aggregation." },
  getConnectionsByNetworkUuid: { summary: "The connections that are members of a network." },
  getVlans: {
    summary: "The VLAN tags that are taken on a port.",
    words: "used free available dot1q qinq",
    tip: "A RELEASED row is not a reservation. Tags run from 2 to 4092.",
  },
  validateConnections: {
    summary: "Checks a provider's key, or that a VLAN is free, before a connection is ordered.",
    words: "valid authentication pairing",
    tip: "For a key, filter on /zSide/accessPoint/ authenticationKey, profile/uuid and sellerRegion.",
    example: all(
      is("/zSide/accessPoint/port/uuid", "<port uuid>"),
      is("/zSide/accessPoint/linkProtocol/vlanTag", "1234"),
    ),
  },
  validateRoutingProtocol: {
    summary: "Checks that a subnet does not overlap another on a Cloud Router.",
    example: all(is("/directIpv4/equinixIfaceIp", "192.0.2.1/30"), is("/connection/uuid", "<connection uuid>")),
  },
  searchPrices: {
    summary: "List prices of a connection, a Cloud Router, a port or an IP block.",
    words: "cost quote monthly charge much",
    tip:
      "A connection needs every filter of the example; an end is COLO, SP, CLOUD_ROUTER or VD. " +
      "A router: /type CLOUD_ROUTER_PRODUCT, /router/location/metroCode, /router/package/code. " +
      "A port: /type VIRTUAL_PORT_PRODUCT, /account/accountNumber, and under /port/ location/ibx, type, bandwidth, " +
      "package/code, serviceType, connectivitySource/type, lag/enabled. /termLength is 1, 12, 24, 36 or 60.",
    example: all(
      is("/type", "VIRTUAL_CONNECTION_PRODUCT"),
      is("/connection/type", "EVPL_VC"),
      { property: "/connection/bandwidth", operator: "IN", values: ["1000"] },
      ...["aSide", "zSide"].flatMap((side) => [
        is(`/connection/${side}/accessPoint/type`, "COLO"),
        is(`/connection/${side}/accessPoint/location/metroCode`, "DC"),
      ]),
    ),
  },
  getServiceProfileMetrosByUuid: { summary: "The metros and seller regions where a provider's profile is offered." },
  getStreamAlertRules: { summary: "The alert rules of a stream.", words: "threshold alarm" },
  getStreamDevice: { summary: "A Network Edge device on a stream, with the interfaces that it streams." },
  searchAsns: { summary: "The ASNs that are registered for Internet Access." },
  getAsnById: { summary: "One registered ASN, with the challenge that proves ownership." },
  searchCrossConnectSchedules: {
    summary: "The windows in which a cross connect can be installed at an IBX.",
    example: all(
      is("/type", "XC_INSTALL_SCHEDULE"),
      ...["aSide", "zSide"].map((side) => is(`/${side}/location/ibxCode`, "DC1")),
    ),
  },
  getStatus: { summary: "Whether the Fabric API itself is working.", words: "health outage" },
  getNotifications: {
    summary: "Equinix's notices to the account, by IBX: maintenance, incidents, advisories and orders.",
    tip: "fabric_check_resilience with maintenance: true says which links they hit.",
    example: { body: { filter: { type: ["NETWORK_MAINTENANCE", "NETWORK_INCIDENT"] } } },
  },
  getAllProjects: { summary: "The account's projects, with their permissions if asked." },
  getLogoByUuid: { summary: "A logo's media type. The image is not returned." },
  getSubscriptionById: { summary: "A marketplace subscription and its entitlements." },
  getVirtualDevices: { summary: "Network Edge virtual devices." },
  getVirtualDeviceTypes: { summary: "The types of Network Edge device on offer.", words: "vendor" },
  getAllowedInterfaces: {
    summary: "The interface counts that a type of Network Edge device allows.",
    example: { deviceManagementType: "SELF-CONFIGURED", core: 2 },
  },
  getDeviceLinkGroups: { summary: "Links between Network Edge devices." },
  getDeviceBackups: { summary: "Backups of a Network Edge device.", example: { virtualDeviceUuid: "<device uuid>" } },
  getDeviceACLTemplate: { summary: "Network Edge ACL templates.", words: "access list" },
  getPublicKeys: { summary: "Network Edge SSH public keys." },
  getAccountsWithStatus: { summary: "Network Edge billing accounts in a metro." },
  retrievePrice: { summary: "The price of a Network Edge device." },
};

export function wordsOfId(id: string): string {
  return id
    .replace(/By(Uuid|Id)$/, "")
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase();
}

export function summaryOf(operation: OperationId): string {
  const words = wordsOfId(operation).replace(/^(get|search|list)\b/, (verb) =>
    verb === "search" ? "Searches" : "Reads",
  );
  return NOTES[operation]?.summary ?? `${words.replace(/\bapp\b/g, "application")}.`;
}
