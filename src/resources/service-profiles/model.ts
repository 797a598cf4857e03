import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asList, asNumbers, asText } from "../../fabric/reply.ts";
import { itemOf } from "../../query/item.ts";
import { isRecord } from "../../util/json.ts";

export type ServiceProfile = ReturnType<typeof serviceProfileOf>;

export function serviceProfileOf(row: Reply.ServiceProfile) {
  const configs = asList(row.accessPointTypeConfigs);
  const config = configs.find((candidate) => candidate.type === "COLO") ?? configs[0];
  return Object.assign(itemOf(row), {
    visibility: asText(row.visibility),
    provider: asText(row.account?.organizationName) ?? asText(row.account?.accountName),
    metros: asList(row.metros).map((metro) => ({
      code: asText(metro.code) ?? "",
      sellerRegions: isRecord(metro.sellerRegions) ? Object.keys(metro.sellerRegions) : [],
    })),
    /** The ports that its customers' connections land on. Only its seller is shown them. */
    portUuids: asList(row.ports).flatMap(({ uuid }) => asText(uuid) ?? []),
    supportedBandwidthsMbps: asNumbers(config?.supportedBandwidths),
    allowsCustomBandwidth: asFlag(config?.allowCustomBandwidth),
    allowsBandwidthUpgrade: asFlag(config?.allowBandwidthUpgrade),
    /** Whether a bandwidth change goes through without the provider's approval. */
    approvesBandwidthItself: asFlag(config?.allowBandwidthAutoApproval),
    requiresRedundancy: asFlag(config?.connectionRedundancyRequired),
    requiresKey: asFlag(config?.authenticationKey?.required),
    /** What the provider calls the key, such as an account id. */
    keyLabel: asText(config?.authenticationKey?.label),
  });
}

export const offersBandwidth = (
  { supportedBandwidthsMbps: listed, allowsCustomBandwidth }: ServiceProfile,
  mbps: number,
) => listed.length === 0 || allowsCustomBandwidth === true || listed.includes(mbps);
