// Where a recipe or a long plan stands, in a result that stays short.
import { headlineText } from "../../change/title.ts";
import { readinessOfSummary } from "../../resources/write-summary.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy } from "../../util/lists.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { briefly, isLong, MOST_BYTES, notesForModel, OUTCOME_BYTES } from "./brief.ts";
import { groupSteps, membersOf } from "./outline.ts";
import type { PlanProgress, StepStatus } from "./progress.ts";

export const isOutlined = ({ record: { recipe, steps = [] } }: JournalEntry) => recipe !== undefined || isLong(steps);

const wentWrong = ({ state, failure }: StepStatus) => !!failure || state === "rejected" || state === "outcome_unknown";
const needsAttention = (step: StepStatus) => wentWrong(step) || step.state === "sending";

/** Like steps as one line, with how many are in each state. Of those executed, `settling` are not yet applied. */
function countedGroups({ record }: JournalEntry, steps: StepStatus[]) {
  return groupSteps(record.steps ?? []).map((group) => {
    const members = membersOf(group, steps);
    const byState = groupBy(members, ({ state, failure }) => (failure ? "failed" : state));
    const settling = members.filter(({ result }) => result && readinessOfSummary(result) === "changing");
    return {
      summary: group.line,
      steps: group.numbers,
      ...Object.fromEntries([...byState].map(([state, { length }]) => [state, length])),
      settling: settling.length || undefined,
    };
  });
}

function orderedIn(steps: StepStatus[]) {
  const ordered = steps.flatMap(({ change_type, result }) =>
    change_type === "connection_create" && result ? { name: result.name, uuid: result.uuid, state: result.state } : [],
  );
  return ordered.length ? ordered : undefined;
}

function counted<Status extends JsonRecord>(status: Status, plan: JournalEntry, { steps, billing }: PlanProgress) {
  const { recipe } = plan.record;
  const notes = recipe && notesForModel(recipe);
  const { state, executed, note, next_step } = status;
  return {
    ...{ state, executed, note, next_step },
    recipe: recipe?.name,
    summary: recipe?.headline && headlineText(recipe.headline),
    remaining_work: notes?.remaining_work,
    left_out: notes?.left_out.length ? notes.left_out : undefined,
    step_groups: countedGroups(plan, steps),
    ...status,
    billing: {
      totals: billing.totals,
      step_count: billing.steps.length,
      unpriced_step_count: billing.unpriced_steps?.length,
      may_be_billing_count: billing.may_be_billing?.length,
    },
  };
}

/**
 * A plan that runs as it should is asked after again and again, so it gives its progress alone. Steps are listed one by
 * one only if something went wrong, led by those that need attention, so that they are never cut.
 */
export function inOutline<Status extends JsonRecord>(
  status: Status,
  plan: JournalEntry,
  progress: PlanProgress,
): Status {
  const { steps } = progress;
  const isUntroubled = status.error === undefined && !steps.some(wentWrong);
  if (isUntroubled && status.state === "sending")
    return { ...status, change_type: undefined, steps: undefined, billing: undefined };
  const outline = counted(status, plan, progress);
  if (isUntroubled) {
    const outcome = { ...outline, steps: undefined, ordered: orderedIn(steps) };
    return briefly(outcome, [OUTCOME_BYTES, "left_out", "ordered", "step_groups"], [MOST_BYTES, "remaining_work"]);
  }
  return briefly(
    { ...outline, steps: [...steps.filter(needsAttention), ...steps.filter((step) => !needsAttention(step))] },
    [MOST_BYTES, "steps", "failed_steps", "blocked_steps", "new_impact", "new_warnings"],
    [MOST_BYTES, "left_out", "step_groups", "remaining_work"],
  );
}
