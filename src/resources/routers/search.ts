import { uncheckedCall } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource, searchBy } from "../../query/resource.ts";
import { type Router, routerOf } from "./model.ts";

export const ROUTERS: Resource<Router> = {
  name: "routers",
  noun: "router",
  keywords: "fcr cloud",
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
  estate.read(uncheckedCall({ operation: "getCloudRouterPackageByCode", path: { routerPackageCode } }));
