import { callTo } from "../../fabric/call.ts";
import type { Requests } from "../../fabric/generated/requests.ts";
import { asText } from "../../fabric/reply.ts";
import type { Estate } from "../../query/estate.ts";
import { getBy, ITEM_COLUMNS, ITEM_PROPERTIES, type Resource, searchBy } from "../../query/resource.ts";
import { type Router, type RouterPackage, routerOf, routerPackageOf } from "./model.ts";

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

type PackageCode = Requests["getCloudRouterPackageByCode"]["path"]["routerPackageCode"];

/** `code` comes from a reply, and is held to the document's list when the call is sent. */
export async function packageOf(estate: Estate, code: string): Promise<RouterPackage> {
  const read = callTo("getCloudRouterPackageByCode", { path: { routerPackageCode: code as PackageCode } });
  return routerPackageOf(code, await estate.read(read));
}

export const allPackages = (estate: Estate): Promise<RouterPackage[]> =>
  estate.reuse({ key: ["router packages"], kind: "reference" }, (source) =>
    source.scan(callTo("getCloudRouterPackages", {}), (row) => routerPackageOf(asText(row.code) ?? "", row)),
  );
