import * as z from "zod";
import type { Caller } from "../../broker/deps.ts";
import { RECIPES } from "../../broker/recipes/index.ts";
import { MUTATE, OPERATE, PROVISION } from "../../change/change-type.ts";
import type { Requirement } from "../../policy/access.ts";
import { isRecord, type JsonRecord } from "../../util/json.ts";
import { elicitationFor, resultOrQuestion } from "../elicitation.ts";
import { type Offer, proposeSchema, usageOf } from "../propose-schema.ts";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";

const ANY_BROKER = [MUTATE, OPERATE, PROVISION];
const MUTATE_AND_OPERATE: Requirement = { toolsets: ["mutate", "operate"], level: "fabricManager" };

function callerOf({ session: { account, grantId, person, client }, access, simulated, signal }: ToolContext): Caller {
  return { account, access, grantId, person, client, simulated, signal };
}

export async function proposeChange(changeType: string, spec: JsonRecord, context: ToolContext): Promise<JsonRecord> {
  return (await context.session.services.broker()).propose(changeType, spec, callerOf(context));
}

const recipesOf = (toolset: Requirement) => RECIPES.filter(({ access }) => access.includes(toolset));

function proposeTool(access: Requirement[], offered: Offer): Tool {
  const more =
    ` A recipe does a whole job from names: ${offered.recipes.map(({ name }) => name).join(", ")}.` +
    (offered.others
      ? " For those, updates, attachments, actions, other creates and plans, get the spec from fabric_describe."
      : ` ${offered.recipes.map(usageOf).join(" ")} Give ports in from: BGP on a router needs the provision toolset.`);
  return defineTool({
    name: "fabric_propose_change",
    title: "Propose a change",
    description: `Check, dry-run and price a change. Changes nothing; returns a token for fabric_confirm_change.${more}`,
    effect: "propose",
    access,
    // The spec passes through untouched: the broker checks it against its own type.
    input: z.strictObject({
      change_type: z.string().max(100).toLowerCase(),
      spec: z.custom<JsonRecord>(isRecord, "must be an object"),
    }),
    publishedInput: proposeSchema(offered),
    run: ({ change_type, spec }, context) => proposeChange(change_type, spec, context),
  });
}

export const tools: Tool[] = [
  proposeTool([PROVISION, MUTATE_AND_OPERATE], { creates: true, others: true, recipes: RECIPES }),
  proposeTool([MUTATE], { creates: true, others: false, recipes: recipesOf(MUTATE) }),
  proposeTool([OPERATE], { creates: false, others: true, recipes: recipesOf(OPERATE) }),
  defineTool({
    name: "fabric_confirm_change",
    title: "Ask a person to approve a change",
    description:
      "Show a proposed change to a person, and send it only if they approve. It can cost money or interrupt traffic. " +
      "The token works once. If executed is null, call fabric_get_change; do not propose again.",
    effect: "confirm",
    access: ANY_BROKER,
    input: z.strictObject({ confirm_token: z.string().max(200) }),
    async run({ confirm_token }, context) {
      const broker = await context.session.services.broker();
      return resultOrQuestion(await broker.confirm(confirm_token, callerOf(context), elicitationFor(context)));
    },
  }),
  defineTool({
    name: "fabric_get_change",
    title: "Get a change's outcome",
    description:
      "The outcome of a change made through this server, and its resource's state now. With no id, the latest changes.",
    effect: "read",
    access: ANY_BROKER,
    input: z.strictObject({
      change_id: z.string().max(200).optional(),
      wait: z.boolean().optional().describe("Wait up to 40 s for it to end"),
    }),
    run: async (query, context) => (await context.session.services.broker()).getChange(query, callerOf(context)),
  }),
];
