import { counted } from "../../network/comparison.ts";
import { type Assessment, assessmentOf, type Impact, impactOf } from "../../network/impact.ts";
import { quoted, visible } from "../../util/escape.ts";
import { groupBy } from "../../util/lists.ts";
import { duplicateNotice, type JournalEntry } from "../journal/entry.ts";
import { groupSteps, membersOf, numbersOf, plannedStepsOf } from "../plan/outline.ts";
import { asReferences } from "../plan/references.ts";
import { totalCostLines } from "../propose/costs.ts";
import { PLAN, type Proposal, type RecipeRecord, type Step } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import type { Review, ReviewSection } from "./approval.ts";
import { leadOf, type PlanPart } from "./lead.ts";
import { withoutMarkup } from "./line-width.ts";
import { groupSections, stepSections } from "./step-sections.ts";
import { wordsOf } from "./step-words.ts";

export const NOT_ASSESSED = assessmentOf(
  [impactOf("not_checked", "unknown", "unknown", "An earlier release proposed this, and did not assess it.")],
  [],
);

function impactSection({ impact }: Assessment, steps: Step[]): ReviewSection {
  const numberOf = (id: string) => steps.findIndex((step) => step.inPlan?.id === id) + 1;
  const lineOf = ({ message, step }: Impact) => (step ? message.replace(":", ` at step ${numberOf(step)}:`) : message);
  return { heading: "Impact on the network", lines: impact.map(lineOf) };
}

function duplicateWarning(duplicate: JournalEntry): string {
  const { change_id, state, sent_at, uuid } = duplicateNotice(duplicate);
  const outcome = state === "executed" ? `it made ${quoted(uuid ?? "a resource")}` : "whether it was made is not known";
  return `This may be a duplicate of an earlier order. The same create (${change_id}) was sent at ${sent_at}, and ${outcome}. Approving may make a second one.`;
}

/** The dangers that are not to the network: a second order first, then each step's own. */
export function warningsOf(steps: Step[], duplicates: JournalEntry[]): string[] {
  const warned = steps.flatMap((step, index) => [...new Set(wordsOf(step).warnings)].map((text) => ({ text, index })));
  const ofSteps = [...groupBy(warned, ({ text }) => text)].map(([text, alike]) => {
    const numbers = numbersOf(alike.map(({ index }) => index));
    return steps[0]?.inPlan ? `${alike.length > 1 ? "Steps" : "Step"} ${numbers}: ${text}` : text;
  });
  return asReferences([...duplicates.map(duplicateWarning), ...ofSteps], steps);
}

const MOST_STEPS_APART = 10;
const FEWEST_FOLDED = 3;

/** The steps as they are shown. In a recipe or a long plan, like steps go together. */
function partsOf({ steps, recipe }: Proposal): PlanPart[] {
  const groups = recipe || steps.length > MOST_STEPS_APART ? groupSteps(plannedStepsOf(steps)) : [];
  const folded = groups.filter(({ indexes }) => indexes.length >= FEWEST_FOLDED);
  return steps.flatMap((step, index): PlanPart | [] => {
    const group = folded.find(({ indexes }) => indexes.includes(index));
    if (!group) return { step, number: index + 1 };
    return group.indexes[0] === index ? { group, members: membersOf(group, steps) } : [];
  });
}

function recipeSections({ decisions, leftOut, remainingWork }: RecipeRecord): ReviewSection[] {
  const leftOutLines = [...groupBy(leftOut, ({ reason }) => reason)].map(
    ([reason, alike]) => `${alike.map(({ name }) => quoted(name)).join(", ")}: ${reason}`,
  );
  return [
    { heading: "Left out", lines: leftOutLines },
    { heading: "Still to do elsewhere", lines: remainingWork },
    {
      heading: "What was chosen, and why",
      lines: decisions.map(({ choice, reason }) => `${choice.replace(/\.$/, "")}: ${reason}`),
    },
  ];
}

function planSections({ steps, mayRefreshRoutes }: Proposal, parts: PlanPart[]): ReviewSection[] {
  const rules = [
    "The steps run in this order. The first failure stops the plan, and nothing is undone.",
    "A value such as @step.uuid is filled in from that step's result. Nothing else changes after you approve.",
  ];
  if (mayRefreshRoutes !== undefined) {
    rules.push(
      "A step that can interrupt a connection waits until its partner is up and has its routes, unless that outage is listed above.",
      mayRefreshRoutes
        ? "To see that, the plan may have Fabric refresh its route tables. That changes no configuration."
        : "The probe toolset is off, so the plan cannot have Fabric refresh its route tables. If it waits for that, refresh them in the Equinix portal.",
    );
  }
  return [
    { heading: "The plan", lines: rules },
    { heading: "Total price", lines: totalCostLines(steps) },
    ...parts.flatMap((part) =>
      "group" in part
        ? groupSections(part.group, part.members)
        : stepSections(part.step, `Step ${part.number} (${part.step.inPlan?.id}): `),
    ),
  ];
}

export function reviewOf(
  { changeId, createdAt }: StoredProposal,
  proposal: Proposal,
  duplicates: JournalEntry[],
  simulated: boolean,
): Review {
  const { changeType, steps, client, endpoint, specSha256, requestSha256, assessment = NOT_ASSESSED } = proposal;
  const isPlan = changeType === PLAN;
  const warnings = warningsOf(steps, duplicates);
  const parts = isPlan ? partsOf(proposal) : [];
  const sections: ReviewSection[] = [
    impactSection(assessment, steps),
    { heading: "Take care", lines: warnings },
    ...(proposal.recipe ? recipeSections(proposal.recipe) : []),
    { heading: "Good to know", lines: assessment.notes },
    ...(isPlan ? planSections(proposal, parts) : steps.flatMap((step) => stepSections(step, ""))),
    {
      heading: "About this proposal",
      lines: [
        `${changeId}, proposed ${Math.round((Date.now() - createdAt) / 1000)} seconds ago${client ? ` by ${quoted(client)}` : ""}, for ${endpoint}`,
        `Change type: ${proposal.recipe?.name ?? changeType}`,
        `Spec SHA-256: ${specSha256}`,
        `Request SHA-256: ${requestSha256}`,
        "This server cannot delete anything. Removing a resource is done in the Equinix portal.",
      ],
    },
  ];
  const shown = sections
    .filter(({ lines }) => lines.length)
    .map((section) => ({ ...section, lines: section.lines.map(visible) }));
  const title = isPlan
    ? `Approve this plan of ${counted(steps.length, "step")} on Equinix Fabric?`
    : "Approve this change on Equinix Fabric?";
  return {
    lead: leadOf(proposal, parts, assessment.impact, warnings, simulated),
    ...asReferences({ title, sections: shown }, steps),
  };
}

export const leadText = ({ lead = [] }: Review, lines?: number) => lead.slice(0, lines).map(withoutMarkup).join("\n");

export function reviewText(review: Review): string {
  const blocks = review.sections.map(({ heading, lines }) =>
    [`${heading}:`, ...lines.map((line) => `- ${withoutMarkup(line)}`)].join("\n"),
  );
  return [leadText(review), ...blocks, review.title].join("\n\n");
}
