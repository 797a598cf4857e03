import { demandFields } from "../errors.ts";
import { numberAt, pick, type Row, textAt } from "../json.ts";
import { type Call, list, matching, type Operations, read, show } from "./handlers.ts";

const devicesNamed = ({ org, query }: Call): Row[] =>
  org.store.devices.rows.filter((device) => textAt(device, "/name").includes(query.searchText ?? ""));

const metros = ({ org }: Call): Row[] =>
  org.store.metros.rows.map(({ code, name, region }) => ({
    metroCode: code,
    metroDescription: name,
    region,
    clusterSupported: true,
  }));

function backups({ org, query }: Call): Row[] {
  demandFields(query, ["/virtualDeviceUuid"]);
  return org.store.deviceBackups.rows.filter(({ deviceUuid }) => deviceUuid === query.virtualDeviceUuid);
}

function allowedInterfaces({ row, query }: Call): Row {
  demandFields(query, ["/deviceManagementType", "/core"]);
  const count = numberAt(row, "/defaultInterfaceCount");
  const interfaces = Array.from({ length: count }, (_, index) => ({
    name: `eth${index}`,
    interfaceId: String(index + 1),
    status: "AVAILABLE",
  }));
  return { interfaceProfiles: [{ count, interfaces, default: true }] };
}

const accounts = ({ org, row }: Call): Row => ({
  accounts: [
    { ...pick(org.customer.account, "accountName", "accountNumber"), accountStatus: "Active", metros: [row.code] },
  ],
});

function price({ org, query }: Call): Row {
  const monthly = 150 * (Number(query.core) || 2) * org.customer.priceFactor;
  const charges = [{ description: "VIRTUAL_DEVICE", monthlyRecurringCharges: monthly.toFixed(2) }];
  return { primary: { currency: "USD", charges }, termLength: query.termLength ?? "1" };
}

export const networkEdge: Operations = {
  getVirtualDevices: [
    "GET",
    "/ne/v1/devices",
    list(matching(devicesNamed, { metroCode: "/metroCode", status: "/status" })),
  ],
  getVirtualDevice: ["GET", "/ne/v1/devices/{uuid:devices}", show],
  getVirtualDeviceTypes: [
    "GET",
    "/ne/v1/deviceTypes",
    list(matching("deviceTypes", { deviceTypeCode: "/deviceTypeCode", category: "/category" })),
  ],
  getAllowedInterfaces: ["GET", "/ne/v1/deviceTypes/{deviceType:deviceTypes}/interfaces", read(allowedInterfaces)],
  getDeviceLinkGroups: [
    "GET",
    "/ne/v1/links",
    list(matching("deviceLinks", { groupUuid: "/uuid", groupName: "/groupName" })),
  ],
  getDeviceBackups: ["GET", "/ne/v1/deviceBackups", list(matching(backups, { status: "/status" }))],
  getDeviceACLTemplate: ["GET", "/ne/v1/aclTemplates", list("aclTemplates")],
  getPublicKeys: ["GET", "/ne/v1/publicKeys", read(({ org }) => org.store.publicKeys.rows)],
  getAccountsWithStatus: ["GET", "/ne/v1/accounts/{metro:metros}", read(accounts)],
  getNetworkEdgeMetros: ["GET", "/ne/v1/metros", list(matching(metros, { region: "/region" }))],
  retrievePrice: ["GET", "/ne/v1/prices", read(price)],
};
