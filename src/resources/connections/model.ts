import type { ConnectionRef } from "../../change/alteration.ts";
import type { Headline } from "../../change/change-type.ts";
import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";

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
  /** The DOT1Q tag, or the outer tag of QINQ. */
  vlan?: number;
  innerVlan?: number;
  sellerRegion?: string;
}

export type Connection = ReturnType<typeof connectionOf>;

/** Each kind of end, the access point's field that holds it, and Fabric's type for it. */
const END_KINDS = [
  { kind: "router", field: "router", type: "CLOUD_ROUTER" },
  { kind: "network", field: "network", type: "NETWORK" },
  { kind: "profile", field: "profile", type: "SP" },
  { kind: "device", field: "virtualDevice", type: "VD" },
  { kind: "interconnect", field: "interconnect", type: "XF_IC" },
  { kind: "port", field: "port", type: "COLO" },
] as const;

/** Fabric hides some switch names behind asterisks, and two of those are not the same switch. */
export function deviceOf(port: Pick<Reply.Port, "device"> | undefined): string | undefined {
  const name = asText(port?.device?.name);
  return name && /^\*+$/.test(name) ? undefined : name;
}

export function endOf(side: Reply.ConnectionSide | undefined): End {
  const point = side?.accessPoint;
  const type = asText(point?.type);
  const present = END_KINDS.filter(({ field }) => point?.[field]);
  const match = present.find((candidate) => candidate.type === type) ?? present[0];
  const holder: Pick<Reply.SimplifiedPort, "uuid" | "name" | "location"> | undefined = match
    ? point?.[match.field]
    : side?.serviceToken;
  const [port, link] = [point?.port, point?.linkProtocol];
  return {
    kind: match?.kind ?? (asText(side?.serviceToken?.uuid) ? "token" : "other"),
    type,
    uuid: asText(holder?.uuid),
    name: asText(holder?.name),
    metro: asText(point?.location?.metroCode) ?? asText(holder?.location?.metroCode),
    ibx: asText(point?.location?.ibx) ?? asText(port?.location?.ibx),
    portUuid: asText(port?.uuid),
    device: deviceOf(port),
    vlan: asNumber(link?.vlanTag) ?? asNumber(link?.vlanSTag),
    innerVlan: asNumber(link?.vlanCTag),
    sellerRegion: asText(point?.sellerRegion),
  };
}

export function connectionOf(row: Reply.Connection) {
  const { uuid, name, type, state, status, dead, projectId, changeLog, change } = itemOf(row);
  const operation = row.operation;
  // One literal: with this many fields added afterwards, V8 keeps an object as a table, and a list takes twice the memory.
  return {
    uuid,
    name,
    type,
    state,
    status,
    dead,
    projectId,
    changeLog,
    change,
    bandwidthMbps: asNumber(row.bandwidth),
    equinixStatus: asText(operation?.equinixStatus),
    providerStatus: asText(operation?.providerStatus),
    operationalStatus: asText(operation?.operationalStatus),
    /** When it last went up or down. */
    operationalSince: asText(operation?.opStatusChangedAt),
    maintenanceStatus: asText(operation?.maintenanceStatus),
    errors: asList(operation?.errors).map((error) => ({
      code: asText(error.errorCode),
      message: asText(error.errorMessage),
    })),
    direction: asText(row.direction),
    remote: asFlag(row.isRemote),
    geoScope: asText(row.geoScope),
    redundancyGroup: asText(row.redundancy?.group),
    redundancyPriority: asText(row.redundancy?.priority),
    termMonths: asNumber(row.order?.termLength),
    /** The patches of a change that is still pending. The document declares one, and Fabric can send a list. */
    pendingPatches: change?.pending ? [row.change?.data ?? []].flat() : undefined,
    a: endOf(row.aSide),
    z: endOf(row.zSide),
  };
}

/** An end by name, or by the best that Fabric gave instead. */
export function endName(end: End): string | undefined {
  return end.name ?? end.uuid ?? end.type;
}

/** The account's Cloud Router, on either side. On an incoming connection the A side is somebody else's. */
export function routerEnd({ a, z, direction }: Pick<Connection, "a" | "z" | "direction">): End | undefined {
  return (direction === "INCOMING" ? [z] : [a, z]).find((end) => end.kind === "router");
}

export const refOf = (connection: Connection): ConnectionRef => ({
  uuid: connection.uuid,
  group: connection.redundancyGroup,
  router: routerEnd(connection)?.uuid,
});

export const connectionHeadline = (action: string, { name, a, z }: Connection, afterName?: string): Headline => ({
  action,
  name,
  afterName,
  ends: [endName(a) ?? "unknown", endName(z) ?? "unknown"],
});
