import { changeTypeNamed, changeTypesFor, PLAN_ACCESS } from "../../broker/propose/change-types.ts";
import { PLAN } from "../../broker/propose/proposal.ts";
import { accessTo } from "../../change/change-type.ts";
import { type Access, allows, refusal } from "../../policy/access.ts";
import type { JsonRecord } from "../../util/json.ts";
import { publishedSchema } from "../../util/published-schema.ts";

const EMAILS = { notification_emails: ["noc@example.com"] };

const PLAN_DESCRIPTION = {
  summary: "Up to 20 ordered changes under one approval.",
  notes: [
    "spec.steps is a list of {id, change_type, spec}. fabric_describe documents each change type's spec.",
    'An id field can hold "@<id>.uuid" or, for a connection, "@<id>.redundancy_group", naming an earlier step that creates something.',
    "A step waits for the steps it needs to settle. The first failure stops the plan, and nothing is undone.",
    "A stopped plan's result has `remaining`, which can be proposed as it is.",
  ],
  example: {
    change_type: PLAN,
    spec: {
      steps: [
        {
          id: "lan",
          change_type: "network_create",
          spec: { type: "EVPLAN", name: "shared-lan", scope: "GLOBAL", ...EMAILS },
        },
        {
          id: "dc",
          change_type: "connection_create",
          spec: {
            type: "EVPLAN_VC",
            name: "dc-to-lan",
            bandwidth_mbps: 200,
            a_side: {
              port_uuid: "c1e3a8f0-0000-0000-0000-000000000000",
              link_protocol: { type: "dot1q", vlan_tag: 1300 },
            },
            z_side: { network_uuid: "@lan.uuid" },
            ...EMAILS,
          },
        },
      ],
    },
  },
};

// The words in which people ask for a change, by what its name and summary say.
const OTHER_WORDS: [RegExp, string][] = [
  [/_create /, "add buy new order provision"],
  [/_update /, "edit modify"],
  [/_update .*\bname\b/, "rename"],
  [/_update .*(bandwidth|package)/, "upgrade downgrade resize increase decrease"],
  [/_detach /, "remove"],
];

/** The change types that the caller may propose, with the words by which each is found. */
export function findableChanges(access: Access) {
  const plan = allows(access, PLAN_ACCESS) ? [{ name: PLAN, ...PLAN_DESCRIPTION }] : [];
  return [...changeTypesFor(access), ...plan].map(({ name, summary }) => {
    const others = OTHER_WORDS.flatMap(([said, words]) => (said.test(`${name} ${summary}`) ? words : []));
    return { name, about: [summary, ...others].join(" ") };
  });
}

/** A change type's fields and example, or for the topic `changes` the types that the caller may propose. */
export function describeChange(topic: string, access: Access): JsonRecord | undefined {
  if (topic === "changes") {
    const names = findableChanges(access).map(({ name }) => name);
    return {
      change_types: names,
      note: names.length ? "Describe one for its fields and an example." : "This client can only read.",
    };
  }
  const type = changeTypeNamed(topic);
  if (!type && topic !== PLAN) return undefined;
  const ways = type ? accessTo(type) : PLAN_ACCESS;
  const refused = allows(access, ways) ? undefined : refusal(access, topic, ways);
  const head = {
    change_type: topic,
    tool: "fabric_propose_change",
    unavailable: refused && `${refused.message} ${refused.next}`,
  };
  if (!type) return { ...head, ...PLAN_DESCRIPTION };
  const { summary, notes, spec, example } = type;
  return { ...head, summary, notes, spec: publishedSchema(spec), example: { change_type: topic, spec: example } };
}
