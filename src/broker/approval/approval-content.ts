import { literal, quoted, visible } from "../../util/escape.ts";
import { pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { duplicateNotice, type JournalEntry } from "../journal/entry.ts";
import { asReferences } from "../plan/references.ts";
import { costLines, termLines, totalCostLines } from "../propose/costs.ts";
import { hasDryRun } from "../propose/dry-run.ts";
import { PLAN, type Proposal, type Step } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { requestForPerson } from "../propose/shown.ts";
import type { Review, ReviewSection } from "./approval.ts";
import { leadOf } from "./lead.ts";
import { withoutMarkup } from "./line-width.ts";
import { changeLines, shownValue, wordsOf } from "./step-words.ts";

/** Worst first: traffic that is lost, traffic at risk, a second order, exposure, and money. Any other warning comes last. */
const SERIOUSNESS = [
  /will be dropped|route .* is dropped|are lost/,
  /can be interrupted|Nothing is delivered/,
  /may be a duplicate/,
  /unencrypted|outside Equinix|from the internet|every Equinix customer|can leak|will be advertised|whoever holds it/,
  /take over|live traffic|live routes/,
  /minimum term|Commits you|24 hours|You pay|bill/,
];

function rankOf(warning: string): number {
  // A resource's name must not decide the order.
  const ours = warning.replace(/"(?:[^"\\]|\\.)*"/g, "");
  const rank = SERIOUSNESS.findIndex((words) => words.test(ours));
  return rank === -1 ? SERIOUSNESS.length : rank;
}

function duplicateWarning(duplicate: JournalEntry): string {
  const { change_id, state, sent_at, uuid } = duplicateNotice(duplicate);
  const outcome = state === "executed" ? `it made ${quoted(uuid ?? "a resource")}` : "whether it was made is not known";
  return `This may be a duplicate of an earlier order. The same create (${change_id}) was sent at ${sent_at}, and ${outcome}. Approving may make a second one.`;
}

function stepWarnings(step: Step, index: number): string[] {
  return [...wordsOf(step).warnings, ...termLines(step)].map((warning) =>
    step.inPlan ? `Step ${index + 1}: ${warning}` : warning,
  );
}

/** Every warning about a proposal, worst first. */
function warningsOf(steps: Step[], duplicates: JournalEntry[]): string[] {
  const warnings = [...duplicates.map(duplicateWarning), ...steps.flatMap(stepWarnings)];
  return asReferences(warnings, steps).sort((one, other) => rankOf(one) - rankOf(other));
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

function planSections(steps: Step[]): ReviewSection[] {
  const rules = [
    "The steps run in this order. The first failure stops the plan, and nothing is undone.",
    "A value such as @step.uuid is filled in from that step's result. Nothing else changes after you approve.",
  ];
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
  const { changeType, steps, client, endpoint, specSha256, requestSha256 } = proposal;
  const isPlan = changeType === PLAN;
  const warnings = warningsOf(steps, duplicates);
  const sections: ReviewSection[] = [
    { heading: "Take care", tone: "warning", lines: warnings },
    ...(isPlan ? planSections(steps) : steps.flatMap((step) => stepSections(step, ""))),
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
  return { lead: leadOf(steps, warnings, simulated), ...asReferences({ title, sections: shown }, steps) };
}

export const leadText = ({ lead = [] }: Review, lines?: number) => lead.slice(0, lines).map(withoutMarkup).join("\n");

export function reviewText(review: Review): string {
  const blocks = review.sections.map(({ heading, lines }) =>
    [`${heading}:`, ...lines.map((line) => `- ${withoutMarkup(line)}`)].join("\n"),
  );
  return [leadText(review), ...blocks, review.title].join("\n\n");
}
