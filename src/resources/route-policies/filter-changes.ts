import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMapOf } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { patched } from "../../change/patch.ts";
import { settled } from "../../change/subject.ts";
import { type BodyOf, callTo } from "../../fabric/call.ts";
import { attachPolicy, detachPolicy } from "./attachments.ts";
import { POLICY_FIELDS, RULE_FIELDS } from "./fields.ts";
import { createPolicy } from "./policy.ts";
import { addRules, updateRule } from "./rules.ts";
import { FILTER } from "./search.ts";

const POLICY: FieldMapOf<BodyOf<"createRouteFilter">> = POLICY_FIELDS;

const ruleSettings = {
  prefix: field.network,
  prefix_match: field.choice(["exact", "orlonger"]).optional(),
  name: field.text.optional(),
};
const newRule = { ...ruleSettings, description: field.text.optional() };
const RULE_NOTES = [
  "A filter passes what a rule matches and drops the rest. prefix_match is orlonger unless you say exact.",
];

export const FILTER_CHANGES = [
  defineChange({
    name: "route_filter_create",
    summary: "Create an empty route filter.",
    resource: "route_filter",
    kind: "create",
    spec: z.strictObject({
      type: field.choice(["BGP_IPv4_PREFIX_FILTER", "BGP_IPv6_PREFIX_FILTER"]),
      name: field.text,
      description: field.text.optional(),
      project_id: field.projectId,
    }),
    example: { type: "BGP_IPv4_PREFIX_FILTER", name: "partner-routes", project_id: field.exampleId(1) },
    notes: ["Then route_filter_rules_create, then route_filter_attach. A plan does all three."],
    compile(spec) {
      const body = bodyFrom(POLICY, spec);
      return createPolicy(FILTER, spec, callTo("createRouteFilter", { body }));
    },
  }),
  defineChange({
    name: "route_filter_update",
    summary: "Rename a route filter.",
    resource: "route_filter",
    kind: "update",
    spec: field.update({ uuid: field.id }, { name: field.text, description: field.text }),
    example: { uuid: field.exampleId(1), name: "partner-routes-v4" },
    compile: async (spec, { estate }) =>
      patched(await settled(estate, FILTER.resource, spec.uuid), "patchRouteFilterByUuid", POLICY, spec),
  }),
  defineChange({
    name: "route_filter_rule_create",
    summary: "Add one prefix to a route filter.",
    resource: "route_filter_rule",
    kind: "create",
    spec: z.strictObject({ route_filter_uuid: field.id, ...newRule }),
    example: { route_filter_uuid: field.exampleId(1), prefix: "10.40.0.0/16" },
    notes: RULE_NOTES,
    compile({ route_filter_uuid: routeFilterId, ...rule }, { estate }) {
      const body = bodyFrom(RULE_FIELDS, rule);
      const call = callTo("createRouteFilterRule", { path: { routeFilterId }, body });
      return addRules(estate, FILTER, routeFilterId, [body], call);
    },
  }),
  defineChange({
    name: "route_filter_rules_create",
    summary: "Add several prefixes to a route filter in one bulk request.",
    resource: "route_filter_rule",
    kind: "create",
    spec: z.strictObject({ route_filter_uuid: field.id, rules: z.array(z.strictObject(newRule)).min(1).max(100) }),
    example: {
      route_filter_uuid: field.exampleId(1),
      rules: [{ prefix: "10.50.0.0/16" }, { prefix: "10.60.0.0/16", name: "branches" }],
    },
    notes: RULE_NOTES,
    compile({ route_filter_uuid: routeFilterId, rules }, { estate }) {
      const data = rules.map((rule) => bodyFrom(RULE_FIELDS, rule));
      const call = callTo("createRouteFilterRulesInBulk", { path: { routeFilterId }, body: { data } });
      return addRules(estate, FILTER, routeFilterId, data, call);
    },
  }),
  defineChange({
    name: "route_filter_rule_update",
    summary: "Change a rule of a route filter, on every connection that shares it.",
    resource: "route_filter_rule",
    kind: "update",
    spec: field.update({ route_filter_uuid: field.id, uuid: field.id }, ruleSettings),
    example: { route_filter_uuid: field.exampleId(1), uuid: field.exampleId(2), prefix: "10.8.0.0/13" },
    notes: RULE_NOTES,
    compile: (spec, { estate }) => updateRule(estate, FILTER, spec.route_filter_uuid, spec),
  }),
  defineChange({
    name: "route_filter_attach",
    summary: "Attach a route filter to a Cloud Router connection, with a preview of its effect on current routes.",
    resource: "route_filter_attachment",
    kind: "attach",
    spec: z.strictObject({
      connection_uuid: field.id,
      route_filter_uuid: field.id,
      direction: field.choice(["INBOUND", "OUTBOUND"]),
    }),
    example: { connection_uuid: field.exampleId(1), route_filter_uuid: field.exampleId(2), direction: "INBOUND" },
    notes: ["INBOUND holds what the router accepts from the peer, and OUTBOUND what it advertises."],
    compile({ route_filter_uuid: routeFilterId, connection_uuid: connectionId, direction }, { estate }) {
      const call = callTo("attachConnectionRouteFilter", {
        path: { routeFilterId, connectionId },
        body: { direction },
      });
      return attachPolicy(estate, FILTER, routeFilterId, connectionId, call, direction);
    },
  }),
  defineChange({
    name: "route_filter_detach",
    summary: "Take a route filter off a connection. The route filter itself stays.",
    resource: "route_filter_attachment",
    kind: "detach",
    spec: z.strictObject({ connection_uuid: field.id, route_filter_uuid: field.id }),
    example: { connection_uuid: field.exampleId(1), route_filter_uuid: field.exampleId(2) },
    compile({ route_filter_uuid: routeFilterId, connection_uuid: connectionId }, { estate }) {
      const call = callTo("detachConnectionRouteFilter", { path: { routeFilterId, connectionId } });
      return detachPolicy(estate, FILTER, routeFilterId, connectionId, call);
    },
  }),
];
