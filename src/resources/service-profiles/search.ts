import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { distinct, getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { type ServiceProfile, serviceProfileOf } from "./model.ts";

const search = searchBy("searchServiceProfiles");

export const SERVICE_PROFILES: Resource<ServiceProfile> = {
  name: "service_profiles",
  noun: "service profile",
  keywords: "provider seller offer",
  example: { name: "aws", metro: "DC" },
  list: (clauses) => (clauses.length ? search(clauses) : callTo("getServiceProfiles", {})),
  dialect: {
    properties: { uuid: "/uuid", status: "/state", type: "/type", visibility: "/visibility", metro: "/metros/code" },
    equalsOnly: true,
  },
  get: getBy("getServiceProfileByUuid", "serviceProfileId"),
  idColumns: /^profile_uuid$/,
  view: serviceProfileOf,
  columns: {
    ...ITEM_COLUMNS,
    name: { ...ITEM_COLUMNS.name, namesProvider: true },
    visibility: { kind: "code", read: (profile) => profile.visibility },
    provider: { namesProvider: true, read: (profile) => profile.provider },
    metro: { kind: "code", read: (profile) => profile.metros.map((metro) => metro.code) },
    seller_regions: { read: (profile) => distinct(...profile.metros.flatMap((metro) => metro.sellerRegions)) },
    bandwidths_mbps: { kind: "number", read: (profile) => profile.supportedBandwidthsMbps },
    custom_bandwidth: { kind: "flag", read: (profile) => profile.allowsCustomBandwidth },
    needs_redundancy: { kind: "flag", read: (profile) => profile.requiresRedundancy },
    key_label: { read: (profile) => profile.keyLabel },
  },
  shown: ["uuid", "name", "status", "provider", "visibility", "bandwidths_mbps", "key_label"],
};

/** The profiles that the account itself sells. */
export function ownProfiles(estate: Estate): Promise<ServiceProfile[]> {
  const call = callTo("getServiceProfiles", { query: { viewPoint: "zSide" } });
  return estate.reuse({ key: ["own profiles"] }, (source) => source.scan(call, serviceProfileOf));
}
