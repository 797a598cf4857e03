import { callTo, uncheckedCall } from "../../fabric/call.ts";
import { getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource } from "../../query/resource.ts";
import { type Port, portOf } from "./model.ts";

export const PORTS: Resource<Port> = {
  name: "ports",
  noun: "port",
  keywords: "lag physical",
  example: { metro: "DC", sort: ["available_mbps"] },
  // The search needs a project, and its `and` inside an `or`. The plain list gives every port in one reply.
  list: (clauses) =>
    clauses.some((clause) => "property" in clause && clause.property === ITEM_PROPERTIES.project_id)
      ? uncheckedCall({ operation: "searchPorts", body: { filter: { or: [{ and: clauses }] } } })
      : callTo("getPorts", {}),
  dialect: { properties: { ...ITEM_PROPERTIES, metro: "/location/metroCode" } },
  searchQuirks: {
    operation: "searchPorts",
    plainList: callTo("getPorts", {}),
    reshapeFilter: (filter) =>
      Array.isArray(filter.or) && filter.or.length ? filter : { or: [filter.and ? filter : { and: [filter] }] },
  },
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
