import { type Item, itemOf } from "../../query/item.ts";
import { at, flagAt, isRecord, listAt, numberAt, numbersAt, textAt } from "../../util/json.ts";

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

export function serviceProfileOf(row: unknown): ServiceProfile {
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
