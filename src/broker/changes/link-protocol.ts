import * as z from "zod";
import { choice, onlyThese, vlanTag, withRules } from "../fields.ts";

const TAGS = { dot1q: ["vlan_tag"], qinq: ["vlan_s_tag", "vlan_c_tag"], untagged: [] } as const;

export const linkProtocol = withRules(
  z.strictObject({
    type: choice(["dot1q", "qinq", "untagged"]),
    vlan_tag: vlanTag.optional(),
    vlan_s_tag: vlanTag.optional(),
    vlan_c_tag: vlanTag.optional(),
  }),
  (link, complain) => {
    if (typeof link.type !== "string" || !Object.hasOwn(TAGS, link.type)) return;
    onlyThese(link, ["type", ...TAGS[link.type]], `to ${link.type}`, complain);
    // Whether the inner tag is needed depends on the connection's type.
    const [outer] = TAGS[link.type];
    if (outer && link[outer] === undefined) complain(outer, `is required with ${link.type}`);
  },
);

export type LinkProtocol = z.output<typeof linkProtocol>;

export function lacksInnerTag(link: LinkProtocol | undefined): boolean {
  return link?.type === "qinq" && link.vlan_c_tag === undefined;
}

export function linkProtocolField(link: LinkProtocol | undefined) {
  return (
    link && {
      type: link.type.toUpperCase(),
      vlanTag: link.vlan_tag,
      vlanSTag: link.vlan_s_tag,
      vlanCTag: link.vlan_c_tag,
    }
  );
}
