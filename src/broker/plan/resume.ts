import { isDeepStrictEqual } from "node:util";
import { PLAN } from "../../store/journal.ts";
import { at, type JsonRecord, leavesOf } from "../../text/json.ts";
import { type Caller, ownerOf, type Parts } from "../proposal.ts";
import { maskedFor } from "../shown.ts";
import { invalidSpec } from "../spec.ts";
import type { GivenStep, PlanSpec } from "./draft.ts";
import { planProgress } from "./progress.ts";

/**
 * A plan's steps: those given, or with `resume` alone, what a stopped plan has left. Those are reported with their
 * secrets masked, which are filled back in from the sealed original, but only into a step that is otherwise unchanged,
 * so a secret never follows a new destination.
 */
export async function stepsOf(
  parts: Parts,
  { steps: givenSteps, resume }: PlanSpec,
  caller: Caller,
): Promise<GivenStep[]> {
  if (!resume) return givenSteps ?? [];
  const owner = await ownerOf(caller);
  const [entry, found] = await Promise.all([
    parts.journal.get(owner, resume),
    parts.proposals.byId(resume, owner.person),
  ]);
  if (entry?.state !== "stopped") throw invalidSpec(PLAN, ["resume: must be the change_id of a stopped plan of yours"]);
  const { remaining } = await planProgress(parts, entry, caller);
  if (!givenSteps && remaining.length === 0)
    throw invalidSpec(PLAN, ["resume: that plan has no step that can be proposed again"]);
  const originals = found?.grantId === caller.grantId ? found.content?.steps : [];

  return (givenSteps ?? remaining).map((given) => {
    const original = originals?.find((step) => step.inPlan?.id === given.id);
    if (!original || !remaining.some((step) => isDeepStrictEqual(step, given))) return given;
    const spec = structuredClone(given.spec);
    for (const [path, shown] of leavesOf(maskedFor(original, original.spec))) {
      const real = at(original.spec, ...path);
      if (!isDeepStrictEqual(real, shown)) (at(spec, ...path.slice(0, -1)) as JsonRecord)[String(path.at(-1))] = real;
    }
    return { ...given, spec };
  });
}
