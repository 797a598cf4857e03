import * as z from "zod";
import { type FieldMapOf, numberAsText } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import type { BodyOf } from "../../fabric/call.ts";
import { type Family, parsePrefix } from "../../util/prefixes.ts";
import { hostProblem } from "./checks.ts";

// Routing has no dry run, so these hold Equinix's rules: docs.equinix.com/fabric-cloud-router/bgp/fcr-bgp.
const RESERVED_ASNS: [first: number, last: number, reservedFor: string][] = [
  [112, 112, "the AS112 project"],
  [23_456, 23_456, "AS_TRANS"],
  [64_496, 64_511, "documentation"],
  [64_600, 64_600, "Equinix"],
  [65_535, 65_535, "being the last 2-byte ASN"],
  [65_536, 65_551, "documentation"],
  [4_200_000_000, 4_200_000_002, "Equinix"],
  [4_294_967_295, 4_294_967_295, "being the last 4-byte ASN"],
];
const LENGTHS = { 4: { widest: 28, narrowest: 31 }, 6: { widest: 1, narrowest: 127 } };

const UINT32 = z.int().min(0).max(4_294_967_295);

const asn = UINT32.min(1).superRefine((value, context) => {
  const reserved = RESERVED_ASNS.find(([first, last]) => first <= value && value <= last);
  if (reserved) context.addIssue(`is reserved for ${reserved[2]}, and a Cloud Router does not peer with it`);
});

const interfaceAddress = (family: Family) =>
  field.subnet(family).superRefine((value, context) => {
    const subnet = parsePrefix(value);
    if (subnet?.family !== family || !value.includes("/")) return;
    const { widest, narrowest } = LENGTHS[family];
    const fits = widest <= subnet.length && subnet.length <= narrowest;
    const problem = fits ? hostProblem(subnet, subnet) : `must have a length from /${widest} to /${narrowest}`;
    if (problem) context.addIssue(problem);
  });

const session = (family: Family) =>
  z
    .strictObject({
      peer_ip: field.address(family),
      equinix_peer_ip: field.address(family),
      enabled: z.boolean(),
      prepend_count: z.literal([0, 1, 3, 5], "must be 0, 1, 3 or 5"),
      inbound_med: UINT32,
      outbound_med: UINT32,
      routes_max: UINT32,
    })
    .partial();

export const DIRECT = { equinix_ipv4: interfaceAddress(4), equinix_ipv6: interfaceAddress(6) };
export const BGP = {
  customer_asn: asn,
  ipv4: session(4),
  ipv6: session(6),
  bgp_auth_key: field.text.regex(/^[ -~]{0,80}$/, "must be at most 80 ASCII characters"),
  bfd_enabled: z.boolean(),
  bfd_interval_ms: z.int().min(1).max(60_000),
  as_override: z.boolean(),
};

export type ProtocolBody = BodyOf<"createConnectionRoutingProtocol">;

const sessionFields = (family: Family): FieldMapOf<ProtocolBody> => ({
  [`ipv${family}.peer_ip`]: `/bgpIpv${family}/customerPeerIp`,
  [`ipv${family}.equinix_peer_ip`]: `/bgpIpv${family}/equinixPeerIp`,
  [`ipv${family}.enabled`]: `/bgpIpv${family}/enabled`,
  [`ipv${family}.prepend_count`]: `/bgpIpv${family}/outboundASPrependCount`,
  [`ipv${family}.inbound_med`]: `/bgpIpv${family}/inboundMED`,
  [`ipv${family}.outbound_med`]: `/bgpIpv${family}/outboundMED`,
  [`ipv${family}.routes_max`]: `/bgpIpv${family}/routesMax`,
});

export const PROTOCOL_FIELDS: FieldMapOf<ProtocolBody> = {
  type: "/type",
  name: "/name",
  equinix_ipv4: "/directIpv4/equinixIfaceIp",
  equinix_ipv6: "/directIpv6/equinixIfaceIp",
  customer_asn: "/customerAsn",
  ...sessionFields(4),
  ...sessionFields(6),
  bgp_auth_key: "/bgpAuthKey",
  bfd_enabled: "/bfd/enabled",
  bfd_interval_ms: numberAsText("/bfd/interval"),
  as_override: "/asOverrideEnabled",
};
