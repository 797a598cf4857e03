import { changeTypeNamed, changeTypesFor, PLAN_ACCESS } from "../../broker/propose/change-types.ts";
import { MOST_STEPS, PLAN } from "../../broker/propose/proposal.ts";
import { RECIPES, recipeNamed } from "../../broker/recipes/index.ts";
import type { Recipe } from "../../broker/recipes/recipe.ts";
import { accessTo } from "../../change/change-type.ts";
import { type Access, allows, type Requirement, refusal } from "../../policy/access.ts";
import type { JsonRecord } from "../../util/json.ts";
import { publishedSchema } from "../../util/published-schema.ts";
import { ALL_LIMITS, limitsOn } from "./cannot.ts";
import { recipesFor } from "./recipes.ts";

const EMAILS = { notification_emails: ["noc@example.com"] };

const PLAN_DESCRIPTION = {
  summary: `Up to ${MOST_STEPS} ordered changes under one approval.`,
  notes: [
    'A recipe writes the plan for a usual job. fabric_describe "changes" lists them.',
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

const recipesWithin = (access: Access) => RECIPES.filter((recipe) => allows(access, recipe.access));

function whyUnavailable(access: Access, name: string, ways: Requirement[]): string | undefined {
  const refused = allows(access, ways) ? undefined : refusal(access, name, ways);
  return refused && `${refused.message} ${refused.next}`;
}

/** The recipes that a plain question asks for, and what of it this server cannot do. */
export function jobsFor(question: string, access: Access): JsonRecord {
  const inBrief = ({ name, summary, example, access: ways }: Recipe) => ({
    summary,
    example: { change_type: name, spec: example },
    unavailable: whyUnavailable(access, name, ways),
  });
  const recipes = recipesFor(question).map(inBrief);
  // Keywords miss many ways to ask for a job, and the assistant can tell from the names whether one fits.
  const names = recipesWithin(access).map(({ name }) => name);
  const everyRecipe = names.length
    ? `To change something, see first if a recipe does the job: ${names.join(", ")}.`
    : undefined;
  const orAnother = names.length ? ` These were found by keywords. All are: ${names.join(", ")}.` : "";
  return {
    this_server_cannot: limitsOn(question),
    recipes: recipes.length ? recipes : undefined,
    recipe_note: recipes.length
      ? `A recipe does the whole job in one fabric_propose_change, from names. Describe it for all its fields.${orAnother}`
      : everyRecipe,
  };
}

function overview(access: Access): JsonRecord {
  const names = findableChanges(access).map(({ name }) => name);
  const recipes = recipesWithin(access);
  return {
    recipes: recipes.length ? Object.fromEntries(recipes.map(({ name, summary }) => [name, summary])) : undefined,
    change_types: names,
    this_server_cannot: ALL_LIMITS,
    note: names.length
      ? "Prefer a recipe, which takes names and works out the steps. Describe one, or a change type, for its fields and an example."
      : "This client can only read.",
  };
}

/** The fields and example of a change type or a recipe, or for the topic `changes` all that the caller may propose. */
export function describeChange(topic: string, access: Access): JsonRecord | undefined {
  if (topic === "changes" || topic === "recipes") return overview(access);
  const [type, recipe] = [changeTypeNamed(topic), recipeNamed(topic)];
  const declared = type ?? recipe;
  if (!declared && topic !== PLAN) return undefined;
  const ways = type ? accessTo(type) : (recipe?.access ?? PLAN_ACCESS);
  const head = { change_type: topic, tool: "fabric_propose_change", unavailable: whyUnavailable(access, topic, ways) };
  if (!declared) return { ...head, ...PLAN_DESCRIPTION };
  const { summary, notes, spec, example } = declared;
  return { ...head, summary, notes, spec: publishedSchema(spec), example: { change_type: topic, spec: example } };
}
