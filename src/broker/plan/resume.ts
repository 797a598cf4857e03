import { isDeepStrictEqual } from "node:util";
import { at, type JsonRecord, leavesOf } from "../../text/json.ts";
import { type Caller, ownerOf, type Parts } from "../proposal.ts";
import { maskedFor } from "../shown.ts";
import type { PlanSpec } from "./draft.ts";
import { planProgress } from "./progress.ts";

/**
 * The rest of a stopped plan is reported with its secrets masked. Proposing it again fills them back in from the
 * sealed original, but only into a step that is otherwise unchanged, so a secret never follows a new destination.
 */
export async function withSecretsRestored(parts: Parts, plan: PlanSpec, caller: Caller): Promise<PlanSpec> {
  if (!plan.resume) return plan;
  const owner = await ownerOf(caller);
  const [entry, stored] = await Promise.all([
    parts.journal.get(owner, plan.resume),
    parts.proposals.byId(plan.resume, owner.person),
  ]);
  if (!entry || stored?.grantId !== caller.grantId) return plan;
  const { remaining } = await planProgress(parts, entry, caller);

  const steps = plan.steps.map((given) => {
    const original = stored.content?.steps.find((step) => step.inPlan?.id === given.id);
    if (!original || !remaining.some((step) => isDeepStrictEqual(step, given))) return given;
    const spec = structuredClone(given.spec);
    for (const [path, shown] of leavesOf(maskedFor(original, original.spec))) {
      const real = at(original.spec, ...path);
      if (!isDeepStrictEqual(real, shown)) (at(spec, ...path.slice(0, -1)) as JsonRecord)[String(path.at(-1))] = real;
    }
    return { ...given, spec };
  });
  return { ...plan, steps };
}
