import type { Headline } from "../../change/change-type.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { at, flagAt, listAt, numberAt, textAt } from "../../util/json.ts";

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
  a: End;
  z: End;
}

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
  return Object.assign(item, {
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

export const connectionHeadline = (action: string, { name, a, z }: Connection): Headline => ({
  action,
  name,
  ends: [endName(a) ?? "unknown", endName(z) ?? "unknown"],
});
