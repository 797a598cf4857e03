import { type Change, changeOf, flagAt, type Item, itemOf } from "../../query/item.ts";
import { getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource } from "../../query/resource.ts";
import { listAt, numberAt, textAt } from "../../util/json.ts";
import { deviceOf } from "../connections/model.ts";

export interface Port extends Item {
  metro?: string;
  ibx?: string;
  bandwidthMbps?: number;
  /** Allocated to connections, which is not traffic. */
  usedMbps?: number;
  /** Negative on an oversubscribed port. */
  availableMbps?: number;
  encapsulation?: string;
  /** The Equinix switch, if Fabric shows it. */
  device?: string;
  devicePriority?: string;
  redundancyGroup?: string;
  redundancyPriority?: string;
  operationalStatus?: string;
  maintenanceStatus?: string;
  connectionCount?: number;
  packageCode?: string;
  buyout?: boolean;
  lag?: boolean;
  physicalPortCount?: number;
  physicalPortMbps?: number;
  serviceType?: string;
  serviceCode?: string;
  connectivitySource?: string;
  accountNumber?: string;
  change?: Change;
}

/** Fabric can give a port's status on its physical members alone. A member that is down counts whatever the port says. */
function operationalStatusOf(row: unknown): string | undefined {
  const statusOf = (port: unknown) => textAt(port, "operation", "operationalStatus");
  const own = statusOf(row);
  const members = listAt(row, "physicalPorts")
    .filter((member) => !itemOf(member).dead)
    .map(statusOf);
  if (own === "DOWN" || members.length === 0) return own;
  if (members.includes("DOWN")) return members.every((status) => status === "DOWN") ? "DOWN" : "PARTIAL";
  return own ?? (members.every((status) => status === "UP") ? "UP" : undefined);
}

export function portOf(row: unknown): Port {
  return Object.assign(itemOf(row), {
    metro: textAt(row, "location", "metroCode"),
    ibx: textAt(row, "location", "ibx") ?? textAt(row, "demarcationPointIbx"),
    bandwidthMbps: numberAt(row, "bandwidth"),
    usedMbps: numberAt(row, "usedBandwidth"),
    availableMbps: numberAt(row, "availableBandwidth"),
    encapsulation: textAt(row, "encapsulation", "type")?.toUpperCase(),
    device: deviceOf(row),
    devicePriority: textAt(row, "device", "redundancy", "priority"),
    redundancyGroup: textAt(row, "redundancy", "group") ?? textAt(row, "device", "redundancy", "group"),
    redundancyPriority: textAt(row, "redundancy", "priority"),
    operationalStatus: operationalStatusOf(row),
    maintenanceStatus: textAt(row, "operation", "maintenanceStatus"),
    connectionCount: numberAt(row, "operation", "connectionCount") ?? numberAt(row, "connectionsCount"),
    packageCode: textAt(row, "package", "code") ?? textAt(row, "settings", "packageType"),
    buyout: flagAt(row, "settings", "buyout"),
    lag: flagAt(row, "lagEnabled") ?? flagAt(row, "lag", "enabled"),
    physicalPortCount: listAt(row, "physicalPorts").length || numberAt(row, "physicalPortsCount"),
    physicalPortMbps: numberAt(row, "physicalPortsSpeed"),
    serviceType: textAt(row, "serviceType"),
    serviceCode: textAt(row, "serviceCode"),
    connectivitySource: textAt(row, "connectivitySourceType"),
    accountNumber: textAt(row, "account", "accountNumber"),
    change: changeOf(row),
  });
}

export const ports: Resource<Port> = {
  noun: "port",
  // The search needs a project, and its `and` inside an `or`. The plain list gives every port in one reply.
  list: (clauses) =>
    clauses.some((clause) => "property" in clause && clause.property === ITEM_PROPERTIES.project_id)
      ? { operation: "searchPorts", body: { filter: { or: [{ and: clauses }] } } }
      : { operation: "getPorts" },
  dialect: { properties: { ...ITEM_PROPERTIES, metro: "/location/metroCode" } },
  get: getBy("getPortByUuid", "portId"),
  view: portOf,
  columns: {
    ...ITEM_COLUMNS,
    metro: { kind: "code", read: (port) => port.metro },
    ibx: { kind: "code", read: (port) => port.ibx },
    link: { kind: "code", read: (port) => port.operationalStatus },
    bandwidth_mbps: { kind: "number", read: (port) => port.bandwidthMbps },
    allocated_mbps: { kind: "number", read: (port) => port.usedMbps },
    available_mbps: { kind: "number", read: (port) => port.availableMbps },
    encapsulation: { kind: "code", read: (port) => port.encapsulation },
    device: { read: (port) => port.device },
    priority: { kind: "code", read: (port) => port.redundancyPriority ?? port.devicePriority },
    redundancy_group: { read: (port) => port.redundancyGroup },
    connections: { kind: "number", read: (port) => port.connectionCount },
    package: { kind: "code", read: (port) => port.packageCode },
    lag: { kind: "flag", read: (port) => port.lag },
    account_number: { read: (port) => port.accountNumber },
  },
  shown: ["uuid", "name", "status", "link", "metro", "bandwidth_mbps", "available_mbps", "encapsulation", "priority"],
};
