import { distinct, getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource, searchBy } from "../../query/resource.ts";
import { type Network, networkOf } from "./model.ts";

export const NETWORKS: Resource<Network> = {
  name: "networks",
  noun: "network",
  keywords: "ipwan evplan eplan multipoint",
  list: searchBy("searchNetworks", "/name", "/uuid"),
  dialect: {
    properties: {
      ...ITEM_PROPERTIES,
      status: ["/state", "/operation/equinixStatus"],
      type: "/type",
      scope: "/scope",
      metro: "/location/metroCode",
      region: "/location/region",
    },
  },
  get: getBy("getNetworkByUuid", "networkId"),
  view: networkOf,
  columns: {
    ...ITEM_COLUMNS,
    status: { ...ITEM_COLUMNS.status, compared: ({ state, equinixStatus }) => distinct(state, equinixStatus) },
    state: { kind: "code", read: (network) => network.state },
    scope: { kind: "code", read: (network) => network.scope },
    metro: { kind: "code", read: (network) => network.metro },
    region: { kind: "code", read: (network) => network.region },
    connections: { kind: "number", read: (network) => network.connectionCount },
  },
  shown: ["uuid", "name", "status", "type", "scope", "metro", "region", "connections"],
};
