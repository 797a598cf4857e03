import type { FieldMapOf } from "../../change/field-map.ts";
import type { BodyOf } from "../../fabric/call.ts";

export const POLICY_FIELDS: FieldMapOf<BodyOf<"createRouteFilter">> & FieldMapOf<BodyOf<"createRouteAggregation">> = {
  type: "/type",
  name: "/name",
  description: "/description",
  project_id: "/project/projectId",
};

export const RULE_FIELDS: FieldMapOf<BodyOf<"createRouteFilterRule">> = {
  name: "/name",
  description: "/description",
  prefix: "/prefix",
  prefix_match: "/prefixMatch",
};
