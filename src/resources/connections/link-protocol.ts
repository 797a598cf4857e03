import * as z from "zod";
import type { FieldMapOf } from "../../change/field-map.ts";
import { choice, onlyThese, vlanTag, withRules } from "../../change/fields.ts";
import type { SimplifiedLinkProtocol } from "../../fabric/generated/requests.ts";

const LARGEST_VNI = 2 ** 24 - 1;

/** Which tags an end needs depends on the other end, so the dry run judges that. Only contradictions are refused. */
export const linkProtocol = withRules(
  z.strictObject({
    type: choice(["dot1q", "qinq", "untagged", "vxlan", "evpn_vxlan"]),
    vlan_tag: z.int().min(2).max(LARGEST_VNI).optional(),
    vlan_s_tag: vlanTag.optional(),
    vlan_c_tag: vlanTag.optional(),
  }),
  (link, complain) => {
    const only = (...tags: string[]) => onlyThese(link, ["type", ...tags], `to ${link.type}`, complain);
    if (link.type === "untagged") only();
    if (link.type === "qinq") only("vlan_s_tag", "vlan_c_tag");
    if (link.type === "dot1q" && link.vlan_tag !== undefined) {
      only("vlan_tag");
      if (link.vlan_tag > 4092) complain("vlan_tag", "must be at most 4092 with dot1q");
    }
  },
);

// Some of Equinix's own orders give a tag as text.
const tagAt = <Path extends string>(path: Path) => ({ path, fromFabric: Number });

export const LINK_PROTOCOL = {
  type: { path: "/type", toFabric: (type: unknown) => String(type).toUpperCase() },
  vlan_tag: tagAt("/vlanTag"),
  vlan_s_tag: tagAt("/vlanSTag"),
  vlan_c_tag: tagAt("/vlanCTag"),
} as const satisfies FieldMapOf<SimplifiedLinkProtocol, z.output<typeof linkProtocol>>;
