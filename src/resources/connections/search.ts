import { DEAD_EQUINIX_STATUSES } from "../../fabric/status.ts";
import { type Column, distinct, getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { type Connection, connectionOf, type End, type EndKind, endName, routerEnd } from "./model.ts";

function endColumns(side: "a" | "z"): Record<string, Column<Connection>> {
  return {
    [`${side}_name`]: { namesProvider: true, read: (connection) => endName(connection[side]) },
    [`${side}_kind`]: { read: (connection) => connection[side].kind },
    [`${side}_uuid`]: { kind: "id", read: (connection) => connection[side].uuid },
    [`${side}_metro`]: { kind: "code", read: (connection) => connection[side].metro },
    [`${side}_vlan`]: { kind: "number", read: (connection) => connection[side].vlan },
    [`${side}_inner_vlan`]: { kind: "number", read: (connection) => connection[side].innerVlan },
    [`${side}_device`]: { read: (connection) => connection[side].device },
  };
}

const uuidIf = (kind: EndKind, end: End) => (end.kind === kind ? end.uuid : undefined);
const bothSides = <Path extends string>(path: Path) =>
  [`/aSide/accessPoint/${path}`, `/zSide/accessPoint/${path}`] as const;

export const CONNECTIONS: Resource<Connection> = {
  name: "connections",
  noun: "connection",
  keywords: "circuit link vc aws azure google gcp oracle",
  example: { where: { z_name: { contains: "aws" }, bandwidth_mbps: { gte: 1000 } }, group_by: ["a_metro"] },
  list: searchBy("searchConnections", "/name", "/uuid"),
  dialect: {
    // Never the project: asked for one, the live search gives the connections of others.
    properties: {
      uuid: "/uuid",
      name: "/name",
      status: ["/state", "/operation/equinixStatus"],
      state: "/state",
      provider_status: "/operation/providerStatus",
      type: "/type",
      bandwidth_mbps: "/bandwidth",
      metro: bothSides("location/metroCode"),
      a_metro: "/aSide/accessPoint/location/metroCode",
      z_metro: "/zSide/accessPoint/location/metroCode",
      z_type: "/zSide/accessPoint/type",
      port_uuid: bothSides("port/uuid"),
      device_uuid: bothSides("virtualDevice/uuid"),
      router_uuid: "/aSide/accessPoint/router/uuid",
      profile_uuid: "/zSide/accessPoint/profile/uuid",
      network_uuid: "/zSide/accessPoint/network/uuid",
      redundancy_group: "/redundancy/group",
      priority: "/redundancy/priority",
      change_status: "/change/status",
      created: "/changeLog/createdDateTime",
    },
    alsoFound: { router_uuid: { property: "/zSide/accessPoint/type", operator: "=", values: ["CLOUD_ROUTER"] } },
  },
  searchQuirks: { operation: "searchConnections", misreadsProject: true },
  deadRows: {
    or: [
      { property: "/state", operator: "=", values: ["DEPROVISIONED", "CANCELLED"] },
      { property: "/operation/equinixStatus", operator: "=", values: DEAD_EQUINIX_STATUSES },
    ],
  },
  get: getBy("getConnectionByUuid", "connectionId"),
  view: connectionOf,
  columns: {
    ...ITEM_COLUMNS,
    status: { ...ITEM_COLUMNS.status, compared: ({ state, equinixStatus }) => distinct(state, equinixStatus) },
    state: { kind: "code", read: (connection) => connection.state },
    provider_status: { kind: "code", read: (connection) => connection.providerStatus },
    link: { kind: "code", read: (connection) => connection.operationalStatus },
    change_status: { kind: "code", read: (connection) => connection.change?.status },
    bandwidth_mbps: { kind: "number", read: (connection) => connection.bandwidthMbps },
    metro: { kind: "code", read: ({ a, z }) => distinct(a.metro, z.metro) },
    ...endColumns("a"),
    ...endColumns("z"),
    z_type: { kind: "code", read: ({ z }) => z.type },
    port_uuid: { kind: "id", read: ({ a, z }) => distinct(a.portUuid, z.portUuid) },
    device_uuid: { kind: "id", read: ({ a, z }) => distinct(uuidIf("device", a), uuidIf("device", z)) },
    router_uuid: {
      kind: "id",
      read: (connection) => routerEnd(connection)?.uuid,
      compared: ({ a, z }) => distinct(uuidIf("router", a), uuidIf("router", z)),
    },
    profile_uuid: { kind: "id", read: ({ z }) => uuidIf("profile", z) },
    network_uuid: { kind: "id", read: ({ z }) => uuidIf("network", z) },
    seller_region: { read: ({ z }) => z.sellerRegion },
    redundancy_group: { kind: "id", read: (connection) => connection.redundancyGroup },
    priority: { kind: "code", read: (connection) => connection.redundancyPriority },
    direction: { kind: "code", read: (connection) => connection.direction },
    remote: { kind: "flag", read: (connection) => connection.remote },
    term_months: { kind: "number", read: (connection) => connection.termMonths },
  },
  shown: ["uuid", "name", "status", "bandwidth_mbps", "type", "a_metro", "a_name", "z_metro", "z_name"],
};
