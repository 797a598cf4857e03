import { isDeepStrictEqual } from "node:util";
import { invalidSpec } from "../../change/spec.ts";
import { at, setAt } from "../../util/json.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { type BrokerDeps, type Caller, ownerOf } from "../deps.ts";
import { PLAN, type RecipeRecord } from "../propose/proposal.ts";
import { maskedFor } from "../propose/shown.ts";
import type { GivenStep, PlanSpec } from "./draft.ts";
import { planProgress } from "./progress.ts";
import { stepsReferredTo } from "./references.ts";

/**
 * A plan's steps: those given, or with `resume` alone, what a stopped plan has left. Those are reported with their
 * secrets masked, which are filled back in from the sealed original, but only into a step that is unchanged, as are
 * those it refers to, so a secret never follows a new destination.
 */
export async function stepsOf(
  deps: BrokerDeps,
  { steps: givenSteps, resume }: PlanSpec,
  caller: Caller,
): Promise<{ steps: GivenStep[]; recipe?: RecipeRecord }> {
  if (!resume) return { steps: givenSteps ?? [] };
  const owner = await ownerOf(caller);
  const entry = await deps.journal.get(owner, resume);
  if (entry?.state !== "stopped") throw invalidSpec(PLAN, ["resume: must be the change_id of a stopped plan of yours"]);
  const { remaining, steps: reported } = await planProgress(deps, entry, caller);
  if (!givenSteps && remaining.length === 0)
    throw invalidSpec(PLAN, ["resume: that plan has no step that can be proposed again"]);
  const takenOver = reported.find((step) => step.resumed_as && givenSteps?.some(({ id }) => id === step.id));
  if (takenOver)
    throw invalidSpec(PLAN, [`resume: step ${takenOver.id} was already taken over by ${takenOver.resumed_as}`]);
  const unchanged = new Set<string>();
  const found = await deps.proposals.byId(resume, owner.person);
  const originals = found?.grantId === caller.grantId ? found.content?.steps : [];

  const steps = (givenSteps ?? remaining).map((given) => {
    const original = originals?.find((step) => step.inPlan?.id === given.id);
    const same = remaining.some((step) => isDeepStrictEqual(step, given));
    if (!original || !same || !stepsReferredTo(given.spec).every((id) => unchanged.has(id))) return given;
    unchanged.add(given.id);
    const spec = structuredClone(given.spec);
    for (const [path, shown] of leavesOf(maskedFor(original, original.spec))) {
      const real = at(original.spec, ...path);
      if (!isDeepStrictEqual(real, shown)) setAt(spec, path, real);
    }
    return { ...given, spec };
  });
  // A review calls these steps "the rest of" a recipe, which is true only of those that the recipe wrote.
  const isAsWritten = (givenSteps ?? []).every((given) => remaining.some((step) => isDeepStrictEqual(step, given)));
  const recipe = isAsWritten ? entry.record.recipe : undefined;
  // The headline and the decisions were about the whole job.
  return { steps, recipe: recipe && { ...recipe, headline: undefined, decisions: [] } };
}
