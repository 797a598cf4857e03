import { type Assessment, assessmentOf, type Impact, impactOf } from "../../network/impact.ts";
import { literal, quoted, visible } from "../../util/escape.ts";
import { pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { duplicateNotice, type JournalEntry } from "../journal/entry.ts";
import { asReferences } from "../plan/references.ts";
import { costLines, totalCostLines } from "../propose/costs.ts";
import { hasDryRun } from "../propose/dry-run.ts";
import { PLAN, type Proposal, type Step } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { requestForPerson } from "../propose/shown.ts";
import { type Review, type ReviewSection, TONES } from "./approval.ts";
import { leadOf } from "./lead.ts";
import { withoutMarkup } from "./line-width.ts";
import { changeLines, shownValue, wordsOf } from "./step-words.ts";

const NOT_ASSESSED = assessmentOf(
  [impactOf("not_checked", "unknown", "unknown", "An earlier release proposed this, and did not assess it.")],
  [],
);

function impactSection({ risk, impact }: Assessment, steps: Step[]): ReviewSection {
  const numberOf = (id: string) => steps.findIndex((step) => step.inPlan?.id === id) + 1;
  const lineOf = ({ message, step }: Impact) => (step ? message.replace(":", ` at step ${numberOf(step)}:`) : message);
  return { heading: "Impact on the network", tone: TONES[risk], lines: impact.map(lineOf) };
}

function duplicateWarning(duplicate: JournalEntry): string {
  const { change_id, state, sent_at, uuid } = duplicateNotice(duplicate);
  const outcome = state === "executed" ? `it made ${quoted(uuid ?? "a resource")}` : "whether it was made is not known";
  return `This may be a duplicate of an earlier order. The same create (${change_id}) was sent at ${sent_at}, and ${outcome}. Approving may make a second one.`;
}

/** The dangers that are not to the network: a second order first, then each step's own. */
function warningsOf(steps: Step[], duplicates: JournalEntry[]): string[] {
  const ofSteps = steps.flatMap((step, index) =>
    wordsOf(step).warnings.map((warning) => (step.inPlan ? `Step ${index + 1}: ${warning}` : warning)),
  );
  return asReferences([...duplicates.map(duplicateWarning), ...ofSteps], steps);
}

function requestLines(step: Step): string[] {
  const { method, path, body, if_match } = requestForPerson(step);
  const fieldName = (name: string) => (/^[\w.[\]]+$/.test(name) ? name : literal(name));
  // Guard: the form shows every field.
  const fields = [...leavesOf(body)].map(
    ([place, value]) => `${fieldName(pathText(place) || "body")} = ${shownValue(value)}`,
  );
  return [`${method} ${path}`, ...(if_match ? [`If-Match = ${literal(if_match)}`] : []), ...fields];
}

export function validationNote(step: Step): string {
  if (step.dryRun) return "Fabric accepted this request in a dry run. That reserves nothing.";
  if (hasDryRun(step)) return "Only our own checks have run. Fabric will dry-run this step just before it is sent.";
  return "Fabric has no dry run for this. Only our own checks have run.";
}

function stepSections(step: Step, prefix: string): ReviewSection[] {
  const words = wordsOf(step);
  return [
    {
      heading: `${prefix}What will happen`,
      lines: [`${step.changeType}: ${words.target}`, ...words.effects, ...changeLines(step)],
    },
    { heading: `${prefix}Price`, lines: costLines(step) },
    { heading: `${prefix}Checks`, lines: [validationNote(step), ...words.checks] },
    { heading: `${prefix}Exactly what will be sent`, exact: true, lines: requestLines(step) },
  ];
}

function planSections({ steps, mayRefreshRoutes }: Proposal): ReviewSection[] {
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
    ...steps.flatMap((step, index) => stepSections(step, `Step ${index + 1} (${step.inPlan?.id}): `)),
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
  const sections: ReviewSection[] = [
    impactSection(assessment, steps),
    { heading: "Take care", tone: "warning", lines: warnings },
    { heading: "Good to know", lines: assessment.notes },
    ...(isPlan ? planSections(proposal) : steps.flatMap((step) => stepSections(step, ""))),
    {
      heading: "About this proposal",
      lines: [
        `${changeId}, proposed ${Math.round((Date.now() - createdAt) / 1000)} seconds ago${client ? ` by ${quoted(client)}` : ""}, for ${endpoint}`,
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
    ? `Approve this plan of ${steps.length} steps on Equinix Fabric?`
    : "Approve this change on Equinix Fabric?";
  const { risk, impact } = assessment;
  return {
    risk,
    impact,
    lead: leadOf(steps, impact, warnings, simulated),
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
