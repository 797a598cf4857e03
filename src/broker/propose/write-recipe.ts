import { parseSpec } from "../../change/spec.ts";
import { scrubbed, secretsIn } from "../../fabric/secrets.ts";
import { withinProjects } from "../../resources/sources.ts";
import { Failure } from "../../util/failure.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type BrokerDeps, type Caller, estateOf, ownerOf } from "../deps.ts";
import { pastWritesOf } from "../journal/past-writes.ts";
import { briefly, MOST_BYTES, notesForModel } from "../plan/brief.ts";
import { compilePlan } from "../plan/compile.ts";
import { draftSteps } from "../plan/draft.ts";
import type { Recipe } from "../recipes/recipe.ts";
import { permittedType } from "./change-types.ts";
import { type CompileSetting, compileStep } from "./compile.ts";
import { MOST_STEPS } from "./proposal.ts";
import { requestForPerson } from "./shown.ts";

/** Has a recipe write its plan, and compiles that as any other. */
export async function compileRecipe(
  deps: BrokerDeps,
  recipe: Recipe,
  spec: JsonRecord,
  caller: Caller,
  setting: CompileSetting,
) {
  const estate = estateOf(deps, caller, setting);
  const { steps, ...notes } = await recipe.write(spec, {
    estate,
    now: setting.now,
    readRaw: withinProjects(estate, setting.readRaw),
    async tryStep(changeType, given) {
      const type = permittedType(changeType, caller.access);
      return (await compileStep(type, parseSpec(type.name, type.spec, given), setting)).step;
    },
    pastWritesOf: async (changeId) => pastWritesOf(deps, await ownerOf(caller), changeId),
  });
  if (steps.length > MOST_STEPS) {
    throw new Failure("check_failed", `This job takes ${steps.length} steps, and a plan holds ${MOST_STEPS}.`, {
      next: `Propose ${recipe.name} for a part of it at a time.`,
    });
  }
  const compiled = await compilePlan(draftSteps(steps, caller.access), setting);
  const shown = scrubbed(notes, secretsIn([spec, ...compiled.map(({ step }) => requestForPerson(step))]));
  if (compiled.length) return { compiled, recipe: { name: recipe.name, ...shown } };

  const isDone = shown.leftOut.length + shown.remainingWork.length === 0;
  throw new Failure("no_change", `${recipe.name} finds nothing that it can change.`, {
    next: isDone ? "Nothing needs doing." : "Tell the person what is left out, and what work remains.",
    details: briefly(notesForModel(shown), [MOST_BYTES, "decisions"], [MOST_BYTES, "left_out", "remaining_work"]),
  });
}
