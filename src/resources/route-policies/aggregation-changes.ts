import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { patched } from "../../change/patch.ts";
import { settled } from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import { attachPolicy, detachPolicy } from "./attachments.ts";
import { POLICY_FIELDS, PREFIX_FIELDS } from "./fields.ts";
import { createPolicy } from "./policy.ts";
import { addRules, updateRule } from "./rules.ts";
import { AGGREGATION } from "./search.ts";

const POLICY: FieldMapOf<BodyOf<"createRouteAggregation">> = POLICY_FIELDS;
const RULE: FieldMapOf<BodyOf<"createRouteAggregationRule">> = PREFIX_FIELDS;

const ruleSettings = { prefix: field.network, name: field.text.optional() };
const newRule = { ...ruleSettings, description: field.text.optional() };
const RULE_NOTES = ["An aggregate is advertised in place of the longer prefixes inside it."];

export const AGGREGATION_CHANGES = [
  defineChange({
    name: "route_aggregation_create",
    summary: "Create an empty route aggregation.",
    resource: "route_aggregation",
    kind: "create",
    spec: z.strictObject({
      type: field.choice(["BGP_IPv4_PREFIX_AGGREGATION", "BGP_IPv6_PREFIX_AGGREGATION"]),
      name: field.text,
      description: field.text.optional(),
      project_id: field.projectId,
    }),
    example: { type: "BGP_IPv4_PREFIX_AGGREGATION", name: "partner-routes", project_id: field.exampleId(1) },
    notes: ["Then route_aggregation_rules_create, then route_aggregation_attach. A plan does all three."],
    compile(spec) {
      const body = bodyFrom(POLICY, spec);
      return createPolicy(AGGREGATION, spec, callTo("createRouteAggregation", { body }));
    },
  }),
  defineChange({
    name: "route_aggregation_update",
    summary: "Rename a route aggregation.",
    resource: "route_aggregation",
    kind: "update",
    spec: field.update({ uuid: field.id }, { name: field.text }),
    example: { uuid: field.exampleId(1), name: "partner-routes-v4" },
    compile: async (spec, { estate }) =>
      patched(
        await settled(estate, AGGREGATION.resource, spec.uuid),
        "patchRouteAggregationByUuid",
        POLICY_FIELDS,
        spec,
      ),
  }),
  defineChange({
    name: "route_aggregation_rule_create",
    summary: "Add one prefix to a route aggregation.",
    resource: "route_aggregation_rule",
    kind: "create",
    spec: z.strictObject({ route_aggregation_uuid: field.id, ...newRule }),
    example: { route_aggregation_uuid: field.exampleId(1), prefix: "10.40.0.0/16" },
    notes: RULE_NOTES,
    compile({ route_aggregation_uuid: routeAggregationId, ...rule }, { estate }) {
      const body = bodyFrom(RULE, rule);
      const call = callTo("createRouteAggregationRule", { path: { routeAggregationId }, body });
      return addRules(estate, AGGREGATION, routeAggregationId, [body], call);
    },
  }),
  defineChange({
    name: "route_aggregation_rules_create",
    summary: "Add several prefixes to a route aggregation in one bulk request.",
    resource: "route_aggregation_rule",
    kind: "create",
    spec: z.strictObject({ route_aggregation_uuid: field.id, rules: z.array(z.strictObject(newRule)).min(1).max(100) }),
    example: {
      route_aggregation_uuid: field.exampleId(1),
      rules: [{ prefix: "10.50.0.0/16" }, { prefix: "10.60.0.0/16", name: "branches" }],
    },
    notes: RULE_NOTES,
    compile({ route_aggregation_uuid: routeAggregationId, rules }, { estate }) {
      const data = rules.map((rule) => bodyFrom(RULE, rule));
      const call = callTo("createRouteAggregationRulesInBulk", { path: { routeAggregationId }, body: { data } });
      return addRules(estate, AGGREGATION, routeAggregationId, data, call);
    },
  }),
  defineChange({
    name: "route_aggregation_rule_update",
    summary: "Change a rule of a route aggregation, on every connection that shares it.",
    resource: "route_aggregation_rule",
    kind: "update",
    spec: field.update({ route_aggregation_uuid: field.id, uuid: field.id }, ruleSettings),
    example: { route_aggregation_uuid: field.exampleId(1), uuid: field.exampleId(2), prefix: "10.8.0.0/13" },
    notes: RULE_NOTES,
    compile: (spec, { estate }) => updateRule(estate, AGGREGATION, spec.route_aggregation_uuid, spec),
  }),
  defineChange({
    name: "route_aggregation_attach",
    summary: "Attach a route aggregation to a Cloud Router connection, with a preview of its effect on current routes.",
    resource: "route_aggregation_attachment",
    kind: "attach",
    spec: z.strictObject({ connection_uuid: field.id, route_aggregation_uuid: field.id }),
    example: { connection_uuid: field.exampleId(1), route_aggregation_uuid: field.exampleId(2) },
    compile({ route_aggregation_uuid: routeAggregationId, connection_uuid: connectionId }, { estate }) {
      const call = callTo("attachConnectionRouteAggregation", { path: { routeAggregationId, connectionId } });
      return attachPolicy(estate, AGGREGATION, routeAggregationId, connectionId, call);
    },
  }),
  defineChange({
    name: "route_aggregation_detach",
    summary: "Take a route aggregation off a connection. The route aggregation itself stays.",
    resource: "route_aggregation_attachment",
    kind: "detach",
    spec: z.strictObject({ connection_uuid: field.id, route_aggregation_uuid: field.id }),
    example: { connection_uuid: field.exampleId(1), route_aggregation_uuid: field.exampleId(2) },
    compile({ route_aggregation_uuid: routeAggregationId, connection_uuid: connectionId }, { estate }) {
      const call = callTo("detachConnectionRouteAggregation", { path: { routeAggregationId, connectionId } });
      return detachPolicy(estate, AGGREGATION, routeAggregationId, connectionId, call);
    },
  }),
];
