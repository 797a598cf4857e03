import { type Change, changeOf, DEAD_STATES, flagAt, type Item, itemOf } from "../../query/item.ts";
import { type Column, distinct, getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { at, listAt, numberAt, textAt } from "../../util/json.ts";

export type EndKind = "port" | "router" | "profile" | "device" | "network" | "interconnect" | "token" | "other";

/** One end of a connection. */
export interface End {
  kind: EndKind;
  /** Fabric's access point type, such as COLO or SP. */
  type?: string;
  /** Of the port, router, profile, virtual device or network. For a token it is the handle. */
  uuid?: string;
  name?: string;
  metro?: string;
  ibx?: string;
  /** The port under this end. A provider's end can have one too. */
  portUuid?: string;
  /** The Equinix switch that the port is on, if Fabric shows it. */
  device?: string;
  encapsulation?: string;
  /** The DOT1Q tag, or the outer tag of QINQ. */
  vlan?: number;
  innerVlan?: number;
  sellerRegion?: string;
  /** The handle of the service token that this end was made with. */
  token?: string;
}

export interface Connection extends Item {
  bandwidthMbps?: number;
  equinixStatus?: string;
  providerStatus?: string;
  operationalStatus?: string;
  maintenanceStatus?: string;
  errors: { code?: string; message?: string }[];
  direction?: string;
  remote?: boolean;
  redundancyGroup?: string;
  redundancyPriority?: string;
  termMonths?: number;
  accountNumber?: string;
  change?: Change;
  a: End;
  z: End;
}

// A connection in one of these is dead even while its `state` reads ACTIVE.
export const DEAD_EQUINIX_STATUSES = [...DEAD_STATES, "REJECTED", "REJECTED_ACK", "PENDING_DELETE"];

const HOLDERS: [kind: EndKind, field: string, type: string][] = [
  ["router", "router", "CLOUD_ROUTER"],
  ["network", "network", "NETWORK"],
  ["profile", "profile", "SP"],
  ["device", "virtualDevice", "VD"],
  ["interconnect", "interconnect", "XF_IC"],
  ["port", "port", "COLO"],
];

/** Fabric hides some switch names behind asterisks, and two of those are not the same switch. */
export function deviceOf(port: unknown): string | undefined {
  const name = textAt(port, "device", "name");
  return name && /^\*+$/.test(name) ? undefined : name;
}

export function endOf(side: unknown): End {
  const point = at(side, "accessPoint");
  const type = textAt(point, "type");
  const token = textAt(side, "serviceToken", "uuid");
  const [kind = token ? "token" : "other", field] =
    HOLDERS.find(([, name, usual]) => usual === type && at(point, name)) ??
    HOLDERS.find(([, name]) => at(point, name)) ??
    [];
  const holder = field ? at(point, field) : at(side, "serviceToken");
  const port = at(point, "port");
  const link = at(point, "linkProtocol");
  return {
    kind,
    type,
    uuid: textAt(holder, "uuid"),
    name: textAt(holder, "name"),
    metro: textAt(point, "location", "metroCode") ?? textAt(holder, "location", "metroCode"),
    ibx: textAt(point, "location", "ibx") ?? textAt(port, "location", "ibx"),
    portUuid: textAt(port, "uuid"),
    device: deviceOf(port),
    encapsulation: textAt(link, "type"),
    vlan: numberAt(link, "vlanTag") ?? numberAt(link, "vlanSTag"),
    innerVlan: numberAt(link, "vlanCTag"),
    sellerRegion: textAt(point, "sellerRegion"),
    token,
  };
}

export function connectionOf(row: unknown): Connection {
  const item = itemOf(row);
  const operation = at(row, "operation");
  const equinixStatus = textAt(operation, "equinixStatus");
  const deadAtEquinix = DEAD_EQUINIX_STATUSES.includes(equinixStatus ?? "");
  return Object.assign(item, {
    status: item.dead && !deadAtEquinix ? item.state : (equinixStatus ?? item.state),
    dead: item.dead || deadAtEquinix,
    bandwidthMbps: numberAt(row, "bandwidth"),
    equinixStatus,
    providerStatus: textAt(operation, "providerStatus"),
    operationalStatus: textAt(operation, "operationalStatus"),
    maintenanceStatus: textAt(operation, "maintenanceStatus"),
    errors: listAt(operation, "errors").map((error) => ({
      code: textAt(error, "errorCode"),
      message: textAt(error, "errorMessage"),
    })),
    direction: textAt(row, "direction"),
    remote: flagAt(row, "isRemote"),
    redundancyGroup: textAt(row, "redundancy", "group"),
    redundancyPriority: textAt(row, "redundancy", "priority"),
    termMonths: numberAt(row, "order", "termLength"),
    accountNumber: textAt(row, "account", "accountNumber"),
    change: changeOf(row),
    a: endOf(at(row, "aSide")),
    z: endOf(at(row, "zSide")),
  });
}

/** An end by name, or by the best that Fabric gave instead. */
export function endName(end: End): string | undefined {
  return end.name ?? end.uuid ?? end.type;
}

/** The account's Cloud Router, on either side. On an incoming connection the A side is somebody else's. */
export function routerEnd({ a, z, direction }: Pick<Connection, "a" | "z" | "direction">): End | undefined {
  return (direction === "INCOMING" ? [z] : [a, z]).find((end) => end.kind === "router");
}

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
const bothSides = (path: string) => [`/aSide/accessPoint/${path}`, `/zSide/accessPoint/${path}`];

export const connections: Resource<Connection> = {
  noun: "connection",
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
