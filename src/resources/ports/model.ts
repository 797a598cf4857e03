import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { deviceOf } from "../connections/model.ts";

export type Port = ReturnType<typeof portOf>;

/** Fabric can give a port's status on its physical members alone. A member that is down counts whatever the port says. */
function operationalStatusOf(row: Reply.Port): string | undefined {
  const statusOf = (port: Reply.Port | Reply.PhysicalPort) => asText(port.operation?.operationalStatus);
  const own = statusOf(row);
  const members = asList(row.physicalPorts)
    .filter((member) => !itemOf(member).dead)
    .map(statusOf);
  if (own === "DOWN" || members.length === 0) return own;
  if (members.includes("DOWN")) return members.every((status) => status === "DOWN") ? "DOWN" : "PARTIAL";
  return own ?? (members.every((status) => status === "UP") ? "UP" : undefined);
}

export function portOf(row: Reply.Port) {
  return Object.assign(itemOf(row), {
    metro: asText(row.location?.metroCode),
    ibx: asText(row.location?.ibx) ?? asText(row.demarcationPointIbx),
    bandwidthMbps: asNumber(row.bandwidth),
    /** Allocated to connections, which is not traffic. */
    usedMbps: asNumber(row.usedBandwidth),
    /** Negative on an oversubscribed port. */
    availableMbps: asNumber(row.availableBandwidth),
    encapsulation: asText(row.encapsulation?.type)?.toUpperCase(),
    /** The Equinix switch, if Fabric shows it. */
    device: deviceOf(row),
    devicePriority: asText(row.device?.redundancy?.priority),
    redundancyGroup: asText(row.redundancy?.group) ?? asText(row.device?.redundancy?.group),
    redundancyPriority: asText(row.redundancy?.priority),
    operationalStatus: operationalStatusOf(row),
    /** When it last went up or down. */
    operationalSince: asText(row.operation?.opStatusChangedAt),
    maintenanceStatus: asText(row.operation?.maintenanceStatus),
    connectionCount: asNumber(row.operation?.connectionCount) ?? asNumber(row.connectionsCount),
    packageCode: asText(row.package?.code) ?? asText(row.settings?.packageType),
    buyout: asFlag(row.settings?.buyout),
    lag: asFlag(row.lagEnabled) ?? asFlag(row.lag?.enabled),
    physicalPortCount: asList(row.physicalPorts).length || asNumber(row.physicalPortsCount),
    physicalPortMbps: asNumber(row.physicalPortsSpeed),
    serviceType: asText(row.serviceType),
    serviceCode: asText(row.serviceCode),
    connectivitySource: asText(row.connectivitySourceType),
    accountNumber: asText(row.account?.accountNumber),
  });
}
