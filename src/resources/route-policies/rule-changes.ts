import * as z from "zod";
import { type ChangeType, type Compiled, defineChange } from "../../change/change-type.ts";
import { bodyFrom, type FieldMap } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { moves, patched } from "../../change/patch.ts";
import { about, settled, settledUnder, together } from "../../change/subject.ts";
import type { Estate } from "../../query/estate.ts";
import { quoted } from "../../util/escape.ts";
import { type JsonRecord, textAt } from "../../util/json.ts";
import { effectOfRules, FILTER, type PolicyKind, policyOf, rulesFit } from "./policy.ts";

export const POLICY_FIELDS: FieldMap = {
  type: "/type",
  name: "/name",
  description: "/description",
  project_id: "/project/projectId",
};
export const RULE_FIELDS: FieldMap = {
  name: "/name",
  description: "/description",
  prefix: "/prefix",
  prefix_match: "/prefixMatch",
};

/** The spec's field for the policy's id, which is named after its kind. */
export const policyField = (kind: PolicyKind, value: unknown = field.id) =>
  ({ [`${kind.name}_uuid`]: value }) as object;
export const policyIdIn = (kind: PolicyKind, spec: unknown) => textAt(spec, `${kind.name}_uuid`) ?? "";

async function added(
  estate: Estate,
  kind: PolicyKind,
  uuid: string,
  specs: unknown[],
  bulk: boolean,
): Promise<Compiled> {
  const policy = await policyOf(estate, kind, uuid);
  const rules = specs.map((spec) => bodyFrom(RULE_FIELDS, spec));
  const operation = `createRoute${kind.word}Rule${bulk ? "sInBulk" : ""}` as const;
  const call = { operation, path: policy.read.path, body: bulk ? { data: rules } : rules[0] };
  return together(
    {
      ...about(policy),
      call,
      target: `${rules.length === 1 ? "new rule" : `${rules.length} new rules`} in ${policy.words}`,
    },
    rulesFit(policy, policy.rules, rules),
    await effectOfRules(estate, policy, [...policy.rules, ...rules]),
  );
}

/** The change types for a policy itself and for its rules. */
export function policyChanges(kind: PolicyKind): ChangeType[] {
  const { name, noun, word } = kind;
  const isFilter = kind === FILTER;
  const suffix = isFilter ? "FILTER" : "AGGREGATION";
  const match = isFilter && { prefix_match: field.choice(["exact", "orlonger"]).optional() };
  const editable = { prefix: field.network, ...(match as object), name: field.text.optional() };
  const rule = { ...editable, description: field.text.optional() };
  const examplePolicy = policyField(kind, field.exampleId(1));
  const notes = isFilter
    ? ["A filter passes what a rule matches and drops the rest. prefix_match is orlonger unless you say exact."]
    : ["An aggregate is advertised in place of the longer prefixes inside it."];
  return [
    defineChange({
      name: `${name}_create`,
      summary: `Create an empty ${noun}.`,
      resource: name,
      kind: "create",
      spec: z.strictObject({
        type: field.choice([`BGP_IPv4_PREFIX_${suffix}`, `BGP_IPv6_PREFIX_${suffix}`]),
        name: field.text,
        description: field.text.optional(),
        project_id: field.projectId,
      }),
      example: { type: `BGP_IPv4_PREFIX_${suffix}`, name: "partner-routes", project_id: field.exampleId(1) },
      notes: [`Then ${name}_rules_create, then ${name}_attach. A plan does all three.`],
      compile: (spec) => ({
        call: { operation: `createRoute${word}`, body: bodyFrom(POLICY_FIELDS, spec) },
        target: `new ${noun} ${quoted(spec.name)}`,
        projects: [spec.project_id],
        effects: ["It has no rules, and changes no route until it is attached to a connection."],
      }),
    }),
    defineChange({
      name: `${name}_update`,
      summary: `Rename a ${noun}.`,
      resource: name,
      kind: "update",
      spec: field.update(
        { uuid: field.id },
        { name: field.text, ...(isFilter && ({ description: field.text } as object)) },
      ),
      example: { uuid: field.exampleId(1), name: "partner-routes-v4" },
      compile: async (spec, { estate }) =>
        patched(await settled(estate, kind.resource, spec.uuid), `patchRoute${word}ByUuid`, POLICY_FIELDS, spec),
    }),
    defineChange({
      name: `${name}_rule_create`,
      summary: `Add one prefix to a ${noun}.`,
      resource: `${name}_rule`,
      kind: "create",
      spec: z.strictObject({ ...policyField(kind), ...rule }),
      example: { ...examplePolicy, prefix: "10.40.0.0/16" },
      notes,
      compile: (spec, { estate }) => added(estate, kind, policyIdIn(kind, spec), [spec], false),
    }),
    defineChange({
      name: `${name}_rules_create`,
      summary: `Add several prefixes to a ${noun} in one bulk request.`,
      resource: `${name}_rule`,
      kind: "create",
      spec: z.strictObject({ ...policyField(kind), rules: z.array(z.strictObject(rule)).min(1).max(100) }),
      example: { ...examplePolicy, rules: [{ prefix: "10.50.0.0/16" }, { prefix: "10.60.0.0/16", name: "branches" }] },
      notes,
      compile: (spec, { estate }) => added(estate, kind, policyIdIn(kind, spec), spec.rules, true),
    }),
    defineChange({
      name: `${name}_rule_update`,
      summary: `Change a rule of a ${noun}, on every connection that shares it.`,
      resource: `${name}_rule`,
      kind: "update",
      spec: field.update({ ...policyField(kind), uuid: field.id }, editable),
      example: { ...examplePolicy, uuid: field.exampleId(2), prefix: "10.8.0.0/13" },
      notes,
      async compile(spec, { estate }) {
        const reading = policyOf(estate, kind, policyIdIn(kind, spec));
        const path = { [`route${word}Id`]: policyIdIn(kind, spec), [`route${word}RuleId`]: spec.uuid };
        const subject = await settledUnder(estate, reading, "rule", { operation: `getRoute${word}RuleByUuid`, path });
        const update = patched(subject, `patchRoute${word}RuleByUuid`, RULE_FIELDS, spec);
        if (!moves(update, "prefix", "prefix_match")) return update;
        const policy = await reading;
        const others = policy.rules.filter((row) => row.uuid !== textAt(subject.row, "uuid"));
        const next = bodyFrom(RULE_FIELDS, spec, subject.row as JsonRecord);
        return together(
          { ...update, restsOn: { sharers: policy.users.length } },
          rulesFit(policy, others, [next]),
          await effectOfRules(estate, policy, [...others, next]),
        );
      },
    }),
  ];
}
