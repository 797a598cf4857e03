import ipaddr from "ipaddr.js";
import { overlap, type Prefix, parsePrefix } from "../../util/prefixes.ts";

/** The two addresses of a link, as a routing protocol's spec takes them. */
export type Peering = { equinix_ipv4: string; peer_ip: string };

// The first two bytes of each range. We use the top of each, since people number their networks from the bottom.
// 172.31 is left alone because it is AWS's default VPC, and x.x.255 because it is reserved in the link-local range.
const RANGES = { link_local: ["169.254"], private: ["192.168", "172.30", "10.255"] };
const [LOWEST_THIRD_BYTE, HIGHEST_THIRD_BYTE] = [224, 254];

/** Two /30s that make up a /29 which overlaps nothing taken. Ours is the first address of each, as Azure requires. */
export function freePeerings(kind: keyof typeof RANGES, taken: readonly Prefix[]) {
  const overlapping = (text: string, among: readonly Prefix[]) => {
    const prefix = parsePrefix(text);
    return among.filter((other) => prefix && overlap(prefix, other));
  };
  for (const range of RANGES[kind]) {
    const inRange = overlapping(`${range}.0.0/16`, taken);
    for (let third = HIGHEST_THIRD_BYTE; third >= LOWEST_THIRD_BYTE; third--) {
      const near = overlapping(`${range}.${third}.0/24`, inRange);
      for (let last = 0; last < 256; last += 8) {
        const at = (offset: number) => `${range}.${third}.${last + offset}`;
        if (overlapping(`${at(0)}/29`, near).length) continue;
        const peerings = [1, 5].map((ours): Peering => ({ equinix_ipv4: `${at(ours)}/30`, peer_ip: at(ours + 1) }));
        return { block: `${at(0)}/29`, peerings };
      }
    }
  }
  return undefined;
}

/** The other end of a link, where its subnet has room for only two. */
export function otherHost(interfaceAddress: string): string | undefined {
  const { address, family, length } = parsePrefix(interfaceAddress) ?? {};
  if (!address || family !== 4 || (length !== 30 && length !== 31)) return undefined;
  const hostBits = length === 30 ? 3 : 1;
  return ipaddr.fromByteArray(address.toByteArray().map((byte, at) => (at === 3 ? byte ^ hostBits : byte))).toString();
}
