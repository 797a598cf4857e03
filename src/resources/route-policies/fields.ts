import { bodyFrom, type FieldMapOf } from "../../change/field-map.ts";
import type { BodyOf } from "../../fabric/call.ts";

export type RuleBody = BodyOf<"createRouteFilterRule">;

export const POLICY_FIELDS: FieldMapOf<BodyOf<"createRouteFilter" | "createRouteAggregation">> = {
  type: "/type",
  name: "/name",
  description: "/description",
  project_id: "/project/projectId",
};
export const RULE_FIELDS: FieldMapOf<RuleBody> = {
  name: "/name",
  description: "/description",
  prefix: "/prefix",
  prefix_match: "/prefixMatch",
};

export const ruleBodyOf = (spec: { prefix: string }) => bodyFrom(RULE_FIELDS, spec) as RuleBody;
