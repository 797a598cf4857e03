import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumber, asNumbers, asText } from "../../fabric/reply.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { isRecord } from "../../util/json.ts";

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

export function serviceProfileOf(row: Reply.ServiceProfile): ServiceProfile {
  const configs = asList(row.accessPointTypeConfigs);
  const config = configs.find((candidate) => candidate.type === "COLO") ?? configs[0];
  return Object.assign(itemOf(row), {
    visibility: asText(row.visibility),
    provider: asText(row.account?.organizationName) ?? asText(row.account?.accountName),
    metros: asList(row.metros).map((metro) => ({
      code: asText(metro.code) ?? "",
      maxMbps: asNumber(metro.vcBandwidthMax),
      sellerRegions: isRecord(metro.sellerRegions) ? Object.keys(metro.sellerRegions) : [],
    })),
    supportedBandwidthsMbps: asNumbers(config?.supportedBandwidths),
    allowsCustomBandwidth: asFlag(config?.allowCustomBandwidth),
    allowsBandwidthUpgrade: asFlag(config?.allowBandwidthUpgrade),
    approvesBandwidthItself: asFlag(config?.allowBandwidthAutoApproval),
    allowsRemote: asFlag(config?.allowRemoteConnections),
    requiresRedundancy: asFlag(config?.connectionRedundancyRequired),
    requiresKey: asFlag(config?.authenticationKey?.required),
    keyLabel: asText(config?.authenticationKey?.label),
  });
}
