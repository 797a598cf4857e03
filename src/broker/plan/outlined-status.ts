// Where a recipe or a long plan stands, in a result that stays short.
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { briefly, isLong, notesForModel } from "./brief.ts";
import { groupSteps, headlineText, membersOf } from "./outline.ts";
import type { PlanProgress, StepStatus } from "./progress.ts";

export const isOutlined = ({ record: { recipe, steps = [] } }: JournalEntry) => recipe !== undefined || isLong(steps);

const needsAttention = ({ state, failure }: StepStatus) => !!failure || (state !== "executed" && state !== "not_sent");

/** Counts all the steps by group and state. Those that need attention lead `steps`, so that they are never cut. */
export function inOutline<Status extends JsonRecord>(
  status: Status,
  plan: JournalEntry,
  progress: PlanProgress,
): Status {
  const { recipe, steps: planned = [] } = plan.record;
  const { steps, billing } = progress;
  const step_groups = groupSteps(planned).map((group) => {
    const byState = groupBy(membersOf(group, steps), ({ state, failure }) => (failure ? "failed" : state));
    return { summary: group.line, ...Object.fromEntries([...byState].map(([state, { length }]) => [state, length])) };
  });
  const notes = recipe && notesForModel(recipe);
  const { state, executed, note, next_step } = status;
  return briefly(
    {
      ...{ state, executed, note, next_step },
      recipe: recipe?.name,
      summary: recipe?.headline && headlineText(recipe.headline),
      remaining_work: notes?.remaining_work,
      left_out: notes?.left_out.length ? notes.left_out : undefined,
      step_groups,
      ...status,
      steps: [...steps.filter(needsAttention), ...steps.filter((step) => !needsAttention(step))],
      billing: {
        totals: billing.totals,
        step_count: billing.steps.length,
        unpriced_step_count: billing.unpriced_steps?.length,
        may_be_billing_count: billing.may_be_billing?.length,
      },
    },
    ["steps", "failed_steps", "blocked_steps", "new_impact", "new_warnings"],
    ["left_out", "step_groups", "remaining_work"],
  );
}
