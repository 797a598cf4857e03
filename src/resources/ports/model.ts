import { type Item, itemOf } from "../../query/item.ts";
import { flagAt, listAt, numberAt, textAt } from "../../util/json.ts";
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
  });
}
