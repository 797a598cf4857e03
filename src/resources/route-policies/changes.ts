import * as z from "zod";
import { defineChange } from "../../change/change-type.ts";
import { bodyFrom } from "../../change/field-map.ts";
import * as field from "../../change/fields.ts";
import { patched } from "../../change/patch.ts";
import { settled } from "../../change/subject.ts";
import { callTo } from "../../fabric/call.ts";
import { quoted } from "../../util/escape.ts";
import { attachPolicy, detachPolicy } from "./attachments.ts";
import { POLICY_FIELDS, RULE_FIELDS } from "./fields.ts";
import { policyOf } from "./model.ts";
import { addRules, updateRule } from "./rules.ts";
import { AGGREGATION, FILTER, type PolicyKind } from "./search.ts";

type Without<Spec, Field> = Spec extends object
  ? {
      [Key in keyof Spec as Exclude<Key, Field>]: Spec[Key] extends (infer Entry)[]
        ? Without<Entry, Field>[]
        : Spec[Key];
    }
  : never;

/** The changes of one kind of policy. An aggregation's are a filter's, less the fields given to `ifFilter`. */
function changesOf<Name extends PolicyKind["name"], const Type extends string>(
  kind: PolicyKind & { name: Name },
  types: [Type, Type],
  ruleNote: string,
) {
  const name: Name = kind.name;
  const { noun } = kind.resource;
  const ifFilter = <Fields>(fields: Fields) => (kind === FILTER ? fields : {}) as Fields;

  // The compiler cannot follow a computed key or `ifFilter`, so these types tell it what each kind's spec holds.
  type Id = Record<`${Name}_uuid`, string>;
  type Input<Spec, FilterOnly> = {
    route_filter: z.input<Spec>;
    route_aggregation: Without<z.input<Spec>, FilterOnly>;
  }[Name];
  const namingPolicy = <Spec extends z.ZodType>(spec: Spec) =>
    spec as z.ZodType as z.ZodType<z.output<Spec> & Id, Input<Spec, "prefix_match" | "direction"> & Id>;
  const idField = `${name}_uuid` as const;
  const policyId = { [idField]: field.id };
  const exampleId = (serial: number) => ({ [idField]: field.exampleId(serial) }) as Id;
  const idIn = (spec: Id): string => spec[idField];

  const rename = field.update({ uuid: field.id }, { name: field.text, ...ifFilter({ description: field.text }) });
  const ruleSettings = {
    prefix: field.network,
    ...ifFilter({ prefix_match: field.choice(["exact", "orlonger"]).optional() }),
    name: field.text.optional(),
  };
  const newRule = { ...ruleSettings, description: field.text.optional() };
  const ends = { connection_uuid: field.id, ...policyId };
  const exampleEnds = { connection_uuid: field.exampleId(1), ...exampleId(2) };

  return [
    defineChange({
      name: `${name}_create`,
      summary: `Create an empty ${noun}.`,
      resource: name,
      kind: "create",
      spec: z.strictObject({
        type: field.choice(types),
        name: field.text,
        description: field.text.optional(),
        project_id: field.projectId,
      }),
      example: { type: types[0], name: "partner-routes", project_id: field.exampleId(1) },
      notes: [`Then ${name}_rules_create, then ${name}_attach. A plan does all three.`],
      compile: (spec) => ({
        call: callTo(kind.create, { body: bodyFrom(POLICY_FIELDS, spec) }),
        target: `new ${noun} ${quoted(spec.name)}`,
        projects: [spec.project_id],
        alters: [{ kind: "add_policy", family: policyOf(spec).family }],
        effects: ["It has no rules, and changes no route until it is attached to a connection."],
      }),
    }),
    defineChange({
      name: `${name}_update`,
      summary: `Rename a ${noun}.`,
      resource: name,
      kind: "update",
      spec: rename as z.ZodType as z.ZodType<z.output<typeof rename>, Input<typeof rename, "description">>,
      example: { uuid: field.exampleId(1), name: "partner-routes-v4" },
      compile: async (spec, { estate }) =>
        patched(await settled(estate, kind.resource, spec.uuid), kind.patch, POLICY_FIELDS, spec),
    }),
    defineChange({
      name: `${name}_rule_create`,
      summary: `Add one prefix to a ${noun}.`,
      resource: `${name}_rule`,
      kind: "create",
      spec: namingPolicy(z.strictObject({ ...policyId, ...newRule })),
      example: { ...exampleId(1), prefix: "10.40.0.0/16" },
      notes: [ruleNote],
      compile(spec, { estate }) {
        const body = bodyFrom(RULE_FIELDS, spec);
        return addRules(estate, kind, idIn(spec), [body], kind.createRule(idIn(spec), body));
      },
    }),
    defineChange({
      name: `${name}_rules_create`,
      summary: `Add several prefixes to a ${noun} in one bulk request.`,
      resource: `${name}_rule`,
      kind: "create",
      spec: namingPolicy(z.strictObject({ ...policyId, rules: z.array(z.strictObject(newRule)).min(1).max(100) })),
      example: { ...exampleId(1), rules: [{ prefix: "10.50.0.0/16" }, { prefix: "10.60.0.0/16", name: "branches" }] },
      notes: [ruleNote],
      compile(spec, { estate }) {
        const bodies = spec.rules.map((rule) => bodyFrom(RULE_FIELDS, rule));
        return addRules(estate, kind, idIn(spec), bodies, kind.createRules(idIn(spec), bodies));
      },
    }),
    defineChange({
      name: `${name}_rule_update`,
      summary: `Change a rule of a ${noun}, on every connection that shares it.`,
      resource: `${name}_rule`,
      kind: "update",
      spec: namingPolicy(field.update({ ...policyId, uuid: field.id }, ruleSettings)),
      example: { ...exampleId(1), uuid: field.exampleId(2), prefix: "10.8.0.0/13" },
      notes: [ruleNote],
      compile: (spec, { estate }) => updateRule(estate, kind, idIn(spec), spec),
    }),
    defineChange({
      name: `${name}_attach`,
      summary: `Attach a ${noun} to a Cloud Router connection, with a preview of its effect on current routes.`,
      resource: `${name}_attachment`,
      kind: "attach",
      spec: namingPolicy(
        z.strictObject({ ...ends, ...ifFilter({ direction: field.choice(["INBOUND", "OUTBOUND"]) }) }),
      ),
      example: { ...exampleEnds, ...ifFilter({ direction: "INBOUND" as const }) },
      ...ifFilter({ notes: ["INBOUND holds what the router accepts from the peer, and OUTBOUND what it advertises."] }),
      compile: (spec, { estate }) => attachPolicy(estate, kind, idIn(spec), spec.connection_uuid, spec.direction),
    }),
    defineChange({
      name: `${name}_detach`,
      summary: `Take a ${noun} off a connection. The ${noun} itself stays.`,
      resource: `${name}_attachment`,
      kind: "detach",
      spec: namingPolicy(z.strictObject(ends)),
      example: exampleEnds,
      compile: (spec, { estate }) => detachPolicy(estate, kind, idIn(spec), spec.connection_uuid),
    }),
  ];
}

export const CHANGES = [
  ...changesOf(
    FILTER,
    ["BGP_IPv4_PREFIX_FILTER", "BGP_IPv6_PREFIX_FILTER"],
    "A filter passes what a rule matches and drops the rest. prefix_match is orlonger unless you say exact.",
  ),
  ...changesOf(
    AGGREGATION,
    ["BGP_IPv4_PREFIX_AGGREGATION", "BGP_IPv6_PREFIX_AGGREGATION"],
    "An aggregate is advertised in place of the longer prefixes inside it.",
  ),
];
