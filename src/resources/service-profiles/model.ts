import { flagAt, type Item, itemOf, numbersAt } from "../../query/item.ts";
import { distinct, getBy, ITEM_COLUMNS, type Resource, searchBy } from "../../query/resource.ts";
import { at, isRecord, listAt, numberAt, textAt } from "../../util/json.ts";

export interface ServiceProfile extends Item {
  visibility?: string;
  provider?: string;
  metros: { code: string; maxMbps?: number; sellerRegions: string[] }[];
  supportedBandwidthsMbps: number[];
  allowsCustomBandwidth?: boolean;
  allowsBandwidthUpgrade?: boolean;
  /** Whether a bandwidth change goes through without the provider's approval. */
  approvesBandwidthItself?: boolean;
  allowsRemote?: boolean;
  requiresRedundancy?: boolean;
  requiresKey?: boolean;
  /** What the provider calls the key, such as an account id. */
  keyLabel?: string;
}

function serviceProfileOf(row: unknown): ServiceProfile {
  const configs = listAt(row, "accessPointTypeConfigs");
  const config = configs.find((candidate) => at(candidate, "type") === "COLO") ?? configs[0];
  return Object.assign(itemOf(row), {
    visibility: textAt(row, "visibility"),
    provider: textAt(row, "account", "organizationName") ?? textAt(row, "account", "accountName"),
    metros: listAt(row, "metros").map((metro) => {
      const regions = at(metro, "sellerRegions");
      return {
        code: textAt(metro, "code") ?? "",
        maxMbps: numberAt(metro, "vcBandwidthMax"),
        sellerRegions: isRecord(regions) ? Object.keys(regions) : [],
      };
    }),
    supportedBandwidthsMbps: numbersAt(config, "supportedBandwidths"),
    allowsCustomBandwidth: flagAt(config, "allowCustomBandwidth"),
    allowsBandwidthUpgrade: flagAt(config, "allowBandwidthUpgrade"),
    approvesBandwidthItself: flagAt(config, "allowBandwidthAutoApproval"),
    allowsRemote: flagAt(config, "allowRemoteConnections"),
    requiresRedundancy: flagAt(config, "connectionRedundancyRequired"),
    requiresKey: flagAt(config, "authenticationKey", "required"),
    keyLabel: textAt(config, "authenticationKey", "label"),
  });
}

const search = searchBy("searchServiceProfiles");

export const serviceProfiles: Resource<ServiceProfile> = {
  noun: "service profile",
  list: (clauses) => (clauses.length ? search(clauses) : { operation: "getServiceProfiles" }),
  dialect: {
    properties: { uuid: "/uuid", status: "/state", type: "/type", visibility: "/visibility", metro: "/metros/code" },
    equalsOnly: true,
  },
  get: getBy("getServiceProfileByUuid", "serviceProfileId"),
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
