// What the model is told of a proposal.
import { headlineText } from "../../change/title.ts";
import { type Assessment, riskOf } from "../../network/impact.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import { validationNote } from "../approval/step-sections.ts";
import { briefly, isLong, MOST_BYTES, notesForModel, PROPOSAL_BYTES } from "../plan/brief.ts";
import { groupSteps, membersOf, plannedStepsOf } from "../plan/outline.ts";
import { asReferences } from "../plan/references.ts";
import { priceOf, shortTotal, totalPriceOf } from "./costs.ts";
import { PLAN, type Proposal, type Step } from "./proposal.ts";
import { maskedFor, requestForModel } from "./shown.ts";

// More would crowd the steps out of a result. The person's review holds them all.
const MOST_LISTED = 12;

const ifAny = <T>(entries: T[]) => (entries.length ? entries : undefined);

function assessmentForModel({ risk, impact, notes }: Assessment): JsonRecord {
  const leftOut = ({ length }: unknown[]) => (length > MOST_LISTED ? length - MOST_LISTED : undefined);
  return {
    risk,
    impact: impact.slice(0, MOST_LISTED),
    impact_left_out: leftOut(impact),
    notes: ifAny(notes.slice(0, MOST_LISTED)),
    notes_left_out: leftOut(notes),
  };
}

function stepForModel(step: Step): JsonRecord {
  const { target, effects, warnings, checks, before, after, termMonths } = step;
  return maskedFor(step, {
    target,
    effects: ifAny(effects),
    warnings: ifAny(warnings),
    before,
    after,
    term_months: termMonths,
    validation: { by: step.dryRun ? "fabric_dry_run" : "local_checks", checks: ifAny(checks), ...step.dryRun },
    dry_run_note: validationNote(step),
    price_context: priceOf(step),
  });
}

function contentForModel({ changeType, steps }: Proposal): JsonRecord {
  const [only] = steps;
  if (changeType !== PLAN && only) return { ...stepForModel(only), compiled_request: requestForModel(only) };
  // Twenty whole requests would not fit in a result. The person's review holds them all.
  const shown = steps.map((step) => ({
    id: step.inPlan?.id,
    change_type: step.changeType,
    waits_for: step.inPlan?.needs,
    risk: riskOf(step.impact ?? []),
    ...stepForModel(step),
  }));
  return asReferences({ price_context: totalPriceOf(steps), steps: shown }, steps);
}

function outlineForModel(steps: Step[]): JsonRecord {
  const step_groups = groupSteps(plannedStepsOf(steps)).map((group) => {
    const members = membersOf(group, steps);
    return {
      change_type: group.changeType,
      count: members.length,
      summary: group.line,
      risk: riskOf(members.flatMap(({ impact = [] }) => impact)),
      price: members.some(({ price }) => price) ? shortTotal(members) : undefined,
      dry_run_by_fabric: members.filter(({ dryRun }) => dryRun).length || undefined,
    };
  });
  const warned = steps.flatMap((step) => maskedFor(step, step.warnings).map((text) => ({ text, id: step.inPlan?.id })));
  const warnings = [...groupBy(warned, ({ text }) => text)].map(
    ([text, [{ id }, ...others]]) => `Step ${id}${others.length ? ` and ${others.length} more` : ""}: ${text}`,
  );
  const { unpriced_steps, ...total } = totalPriceOf(steps);
  const price_context = {
    ...total,
    // The note on a plan with no single total points at steps, which an outline lacks.
    note: unpriced_steps ? undefined : total.note,
    unpriced_step_count: Array.isArray(unpriced_steps) ? unpriced_steps.length : undefined,
  };
  return asReferences({ warnings: ifAny(warnings), price_context, step_count: steps.length, step_groups }, steps);
}

/** The verdict, `head`, what the proposal holds, and `tail`. A recipe or a long plan is given in outline. */
export function proposalResult(proposal: Proposal, assessment: Assessment, head: JsonRecord, tail: JsonRecord) {
  const { recipe, steps } = proposal;
  if (!recipe && !isLong(steps))
    return { ...assessmentForModel(assessment), ...head, ...contentForModel(proposal), ...tail };
  const { risk, impact, notes } = assessment;
  const summary = recipe?.headline && headlineText(recipe.headline);
  return briefly(
    {
      risk,
      summary,
      impact,
      ...(recipe && notesForModel(recipe)),
      notes: ifAny(notes),
      ...head,
      ...outlineForModel(steps),
      ...tail,
    },
    // The worst impact comes first, so those that are cut are no worse than those that stay.
    [PROPOSAL_BYTES, "impact", "notes", "decisions"],
    [MOST_BYTES, "warnings", "twins"],
    [MOST_BYTES, "left_out", "step_groups", "remaining_work"],
  );
}
