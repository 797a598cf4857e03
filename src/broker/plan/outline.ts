// A plan in few words: its steps without their secrets, and like steps as one line with a count.

import type { Headline } from "../../change/change-type.ts";
import { groupWords, headlineText } from "../../change/title.ts";
import { quoted } from "../../util/escape.ts";
import type { JsonRecord } from "../../util/json.ts";
import { groupBy, type NonEmpty } from "../../util/lists.ts";
import type { Proposal, Step } from "../propose/proposal.ts";
import { maskedFor, replaceIds } from "../propose/shown.ts";
import { standInsOf } from "./references.ts";

/** A step as the journal keeps it. This is a stored format. */
export interface PlannedStep {
  id: string;
  changeType: string;
  target: string;
  /** Release 0.1.0 did not record it. */
  headline?: Headline;
  /** Masked, with its references as they were typed. */
  spec: JsonRecord;
}

export function plannedStepsOf(steps: Step[]): PlannedStep[] {
  const standIns = standInsOf(steps);
  return steps.map((step) => {
    const shown = maskedFor(step, { target: step.target, headline: step.headline, spec: step.spec });
    return { id: step.inPlan?.id ?? "", changeType: step.changeType, ...replaceIds(shown, standIns) };
  });
}

/** What a plan is called in lists. */
export function planTarget({ recipe, steps }: Pick<Proposal, "recipe" | "steps">): string {
  const size = `${steps.length} ${steps.length === 1 ? "step" : "steps"}`;
  if (!recipe) return `plan of ${size}`;
  return recipe.headline ? `${recipe.name}: ${headlineText(recipe.headline)}` : `the rest of ${recipe.name}: ${size}`;
}

export interface StepGroup {
  changeType: string;
  /** Where its steps stand in the plan, from 0. */
  indexes: NonEmpty<number>;
  /** Its steps' numbers, such as `1-3, 7`. */
  numbers: string;
  /** Such as `12 × Shut down IPv4 BGP on "aws-a", "aws-b" and 10 more`. */
  line: string;
}

// An action can hold a size or a name. Past this many different ones, they no longer tell steps apart usefully.
const MOST_ACTIONS = 4;
const MOST_NAMED = 2;

/** Step numbers as ranges, from indexes in rising order. */
export function numbersOf(indexes: number[]): string {
  const has = new Set(indexes);
  const lasts = indexes.filter((index) => !has.has(index + 1));
  return indexes
    .filter((index) => !has.has(index - 1))
    .map((first, run) => (lasts[run] === first ? `${first + 1}` : `${first + 1}-${(lasts[run] ?? first) + 1}`))
    .join(", ");
}

/** Groups the steps that do the same to different things, in the order of each group's first step. */
export function groupSteps(steps: Pick<PlannedStep, "changeType" | "target" | "headline">[]): StepGroup[] {
  const numbered = steps.map((step, index) => ({ ...step, index }));
  const groups = [...groupBy(numbered, ({ changeType }) => changeType)].flatMap(([changeType, ofType]) => {
    const byAction = groupBy(ofType, ({ headline }) =>
      headline?.name ? headlineText({ ...headline, name: "…" }) : "",
    );
    const alike = byAction.size > MOST_ACTIONS ? [["", ofType] as const] : [...byAction];
    const ofAnyAction = groupWords(changeType);
    return alike.map(([shared, members]): StepGroup => {
      const names = members
        .slice(0, MOST_NAMED)
        .map(({ headline, target }) => (shared && headline?.name ? quoted(headline.name) : ofAnyAction.nameOf(target)));
      const more = members.length > MOST_NAMED ? ` and ${members.length - MOST_NAMED} more` : "";
      const { action = ofAnyAction.action, afterName } = (shared && members[0].headline) || {};
      const words = [members.length > 1 && `${members.length} ×`, action, names.join(", ") + more, afterName];
      const indexes = members.map(({ index }) => index) as NonEmpty<number>;
      return { changeType, indexes, numbers: numbersOf(indexes), line: words.filter(Boolean).join(" ") };
    });
  });
  return groups.sort((a, b) => a.indexes[0] - b.indexes[0]);
}

/** The entries of a list that belong to a group's steps, if the list has one entry a step. */
export const membersOf = <T>({ indexes }: Pick<StepGroup, "indexes">, all: readonly T[]): T[] =>
  all.filter((_, index) => indexes.includes(index));
