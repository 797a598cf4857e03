import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { HIDDEN } from "../../src/fabric/secrets.ts";
import { at, listAt, numberAt } from "../../src/util/json.ts";
import { mapStrings } from "../../src/util/walk-json.ts";
import { Conversation } from "../jobs/conversation.ts";
import { FIRST_ALERTS, RECIPE_JOBS, type RecipeJob } from "../jobs/recipes.ts";
import { connectOurs, ROOT } from "../rig/ours.ts";
import { scratchDir } from "../rig/processes.ts";
import { figures, targets, tokensIn } from "../rig/report.ts";
import type { Section } from "../rig/section.ts";
import { timed } from "../rig/statistics.ts";
import { LATENCY_MS, startUpstream } from "../rig/upstream.ts";

const CONNECTIONS = 80;
// With their ports and routers, these make about 80 links.
const UNMONITORED_CONNECTIONS = 52;

/** A server on an account of its own. Two with one seed hold the same ids. */
async function startSide(seed: number, connections = CONNECTIONS) {
  const upstream = await startUpstream({ seed, connections, healthy: true, latencyMs: LATENCY_MS });
  const env = { EQUINIX_MCP_TOOLSETS: "default,probe,operate,provision", EQUINIX_MCP_DATA_DIR: scratchDir() };
  return { upstream, env, client: await connectOurs("stdio", upstream, { env }), earlier: new Map<string, string>() };
}
type Job = Pick<RecipeJob, "name" | "spec">;
type Side = Awaited<ReturnType<typeof startSide>>;

/** The steps that a recipe wrote, as an assistant would type them. */
function stepsOf({ env }: Side, changeId: string, { secret }: RecipeJob) {
  const lines = execFileSync(process.execPath, [`${ROOT}dist/main.js`, "journal", changeId, "--json"], {
    env,
    encoding: "utf8",
  });
  return listAt(JSON.parse(lines.split("\n")[0] ?? ""), "steps").map((step) => ({
    id: at(step, "id"),
    change_type: at(step, "changeType"),
    spec: mapStrings(at(step, "spec"), (text) => (text.includes(HIDDEN) ? secret : text)),
  }));
}

async function measured(side: Side, job: Job, propose: (assistant: Conversation) => Promise<unknown>) {
  const assistant = new Conversation(side.client);
  let proposal: unknown;
  const proposing = await timed(async () => {
    proposal = await propose(assistant);
  });
  const running = await timed(async () => side.earlier.set(job.name, await assistant.confirm(proposal)));
  const { written, read, approvals } = assistant;
  return {
    steps: numberAt(proposal, "step_count") ?? listAt(proposal, "steps").length,
    summary: at(proposal, "summary"),
    tokens: tokensIn(written) + tokensIn(read),
    approvals,
    cells: [read.length, approvals, tokensIn(written), tokensIn(read), proposing.ms / 1000, running.ms / 1000],
  };
}

const byRecipe = (side: Side, job: Job) =>
  measured(side, job, async (assistant) => {
    await assistant.call("fabric_describe", { topic: job.name });
    return assistant.call("fabric_propose_change", { change_type: job.name, spec: job.spec(side.earlier) });
  });

/** The longest job, since each link has to be attached to a stream, and attachments are paced. */
async function alertsFromNothing(seed: number) {
  const side = await startSide(seed, UNMONITORED_CONNECTIONS);
  await side.upstream.ask("removeStreams");
  return byRecipe(side, FIRST_ALERTS);
}

/**
 * Each job by its recipe, and then by hand on a twin account. By hand is the best case: the look-ups, the spec of each
 * change type, and one plan that is right at the first try, since it is the recipe's own. No time is counted for a model.
 */
export const recipes: Section = async ({ seed }) => {
  const [ours, twin] = [await startSide(seed), await startSide(seed)];
  // It spends nearly all its time in pauses, so it runs beside the others.
  const pausing = alertsFromNothing(seed);
  const done = [];
  for (const job of RECIPE_JOBS) {
    const recipe = await byRecipe(ours, job);
    const steps = stepsOf(ours, ours.earlier.get(job.name) ?? "", job);
    const byHand = await measured(twin, job, async (assistant) => {
      await job.lookUp(assistant, twin.earlier);
      for (const topic of new Set(["plan", ...steps.map(({ change_type }) => change_type)]))
        await assistant.call("fabric_describe", { topic });
      return assistant.call("fabric_propose_change", { change_type: "plan", spec: { steps } });
    });
    assert.equal(byHand.steps, recipe.steps);
    done.push({ name: job.name, recipe, byHand });
  }
  const longest = await pausing;
  const recipeRuns = [...done.map(({ recipe }) => recipe), longest];
  return [
    figures(
      [
        `${CONNECTIONS} connections`,
        "Steps",
        "Calls",
        "Approvals",
        "Tokens written",
        "Tokens read",
        "Seconds to the proposal",
        "Seconds to run it",
      ],
      [
        ...done.flatMap(({ name, recipe, byHand }) => [
          [`\`${name}\``, recipe.steps, ...recipe.cells],
          ["The same by hand", byHand.steps, ...byHand.cells],
        ]),
        [`${longest.summary}, with no stream yet`, longest.steps, ...longest.cells],
      ],
    ),
    targets([
      {
        what: "Approvals for any recipe",
        measured: Math.max(...recipeRuns.map(({ approvals }) => approvals)),
        atMost: 1,
      },
      {
        what: "Tokens written and read in any whole job by its recipe",
        measured: Math.max(...recipeRuns.map(({ tokens }) => tokens)),
        atMost: 2500,
      },
    ]),
  ];
};
