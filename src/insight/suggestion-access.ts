import { accessTo, MUTATE, OPERATE, PROVISION } from "../change/change-type.ts";
import { type Access, allows, shortfall } from "../policy/access.ts";
import type { Finding } from "./findings.ts";

export const mayPropose = (access: Access) => allows(access, [MUTATE, OPERATE, PROVISION]);

/**
 * The findings, without any suggested change that this caller would be refused. One who can propose nothing at all
 * keeps them, to hand to somebody who can.
 */
export async function withinAccess(findings: Finding[], access: Access): Promise<Finding[]> {
  if (!mayPropose(access) || !findings.some(({ propose }) => propose)) return findings;
  const { changeTypeNamed } = await import("../broker/propose/change-types.ts");
  return findings.map((finding) => {
    const { propose } = finding;
    const ways = (propose ? (propose.uses ?? [propose.change_type]) : [])
      .flatMap((name) => changeTypeNamed(name) ?? [])
      .map((type) => accessTo(type, propose?.level))
      .find((each) => !allows(access, each));
    if (!ways) return finding;
    const next = `${finding.next} Proposing that here needs ${shortfall(access, ways)}.`;
    return { ...finding, next, propose: undefined };
  });
}
