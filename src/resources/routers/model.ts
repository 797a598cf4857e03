import type { Estate } from "../../query/estate.ts";
import { type Change, changeOf, type Item, itemOf } from "../../query/item.ts";
import { getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource, searchBy } from "../../query/resource.ts";
import { numberAt, textAt } from "../../util/json.ts";

export interface Router extends Item {
  metro?: string;
  packageCode?: string;
  asn?: number;
  connectionCount?: number;
  termMonths?: number;
  accountNumber?: string;
  change?: Change;
}

export function routerOf(row: unknown): Router {
  return Object.assign(itemOf(row), {
    metro: textAt(row, "location", "metroCode"),
    packageCode: textAt(row, "package", "code"),
    asn: numberAt(row, "equinixAsn"),
    connectionCount: numberAt(row, "connectionsCount"),
    termMonths: numberAt(row, "order", "termLength"),
    accountNumber: textAt(row, "account", "accountNumber"),
    change: changeOf(row),
  });
}

export const routers: Resource<Router> = {
  noun: "router",
  list: searchBy("searchCloudRouters", "/name", "/uuid"),
  dialect: { properties: { ...ITEM_PROPERTIES, metro: "/location/metroCode", package: "/package/code" } },
  mayNeedProject: true,
  get: getBy("getCloudRouterByUuid", "routerId"),
  view: routerOf,
  columns: {
    ...ITEM_COLUMNS,
    metro: { kind: "code", read: (router) => router.metro },
    package: { kind: "code", read: (router) => router.packageCode },
    asn: { kind: "number", read: (router) => router.asn },
    connections: { kind: "number", read: (router) => router.connectionCount },
    term_months: { kind: "number", read: (router) => router.termMonths },
    account_number: { read: (router) => router.accountNumber },
  },
  shown: ["uuid", "name", "status", "metro", "package", "asn", "connections"],
};

export const packageOf = (estate: Estate, routerPackageCode: string) =>
  estate.read({ operation: "getCloudRouterPackageByCode", path: { routerPackageCode } });
