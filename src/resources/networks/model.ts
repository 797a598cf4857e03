import { type Change, changeOf, DEAD_STATES, type Item, itemOf } from "../../query/item.ts";
import { distinct, getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource, searchBy } from "../../query/resource.ts";
import { numberAt, textAt } from "../../util/json.ts";

export interface Network extends Item {
  equinixStatus?: string;
  scope?: string;
  metro?: string;
  region?: string;
  connectionCount?: number;
  change?: Change;
}

function networkOf(row: unknown): Network {
  const item = itemOf(row);
  const equinixStatus = textAt(row, "operation", "equinixStatus");
  return Object.assign(item, {
    // A new, usable network has the state INACTIVE.
    status: item.dead ? item.state : (equinixStatus ?? item.state),
    dead: item.dead || DEAD_STATES.includes(equinixStatus ?? ""),
    equinixStatus,
    scope: textAt(row, "scope"),
    metro: textAt(row, "location", "metroCode"),
    region: textAt(row, "location", "region"),
    connectionCount: numberAt(row, "connectionsCount"),
    change: changeOf(row),
  });
}

export const networks: Resource<Network> = {
  noun: "network",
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
