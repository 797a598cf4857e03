import type { FieldMapOf } from "../../change/field-map.ts";
import type { BodyOf } from "../../fabric/call.ts";

export const POLICY_FIELDS = {
  type: "/type",
  name: "/name",
  description: "/description",
  project_id: "/project/projectId",
} as const;

/** What the rules of both kinds have. */
export const PREFIX_FIELDS = { name: "/name", description: "/description", prefix: "/prefix" } as const;

export const RULE_FIELDS: FieldMapOf<BodyOf<"createRouteFilterRule">> = {
  ...PREFIX_FIELDS,
  prefix_match: "/prefixMatch",
};
