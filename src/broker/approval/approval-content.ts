import { PLAN } from "../../store/journal.ts";
import { literal, quoted, visible } from "../../util/escape.ts";
import { leavesOf, pathText } from "../../util/json.ts";
import { costLines, totalCostLines } from "../costs.ts";
import { asReferences } from "../plan/references.ts";
import type { Entry, Proposal, Step, Stored } from "../proposal.ts";
import { hasDryRun } from "../propose/dry-run.ts";
import { requestForPerson } from "../shown.ts";
import { leadOf } from "./lead.ts";
import { withoutMarkup } from "./line-width.ts";
import { changeLines, shownValue, wordsOf } from "./step-words.ts";
import { warningsOf } from "./warnings.ts";

export interface Section {
  heading: string;
  tone?: "warning";
  /** True where the lines are the request itself, which reads best in a fixed-width font. */
  exact?: boolean;
  lines: string[];
}

/** What a person is asked to approve. The form and the review page both show exactly this. */
export interface Review {
  /** Absent from a review that release 0.1.0 stored. */
  lead?: string[];
  title: string;
  sections: Section[];
}

function requestLines(step: Step): string[] {
  const { method, path, body, if_match } = requestForPerson(step);
  const fieldName = (name: string) => (/^[\w.[\]]+$/.test(name) ? name : literal(name));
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

function stepSections(step: Step, prefix: string): Section[] {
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

function planSections(steps: Step[]): Section[] {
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
  { changeId, createdAt }: Stored,
  proposal: Proposal,
  twins: Entry[],
  simulated: boolean,
): Review {
  const { changeType, steps, client, endpoint, specSha256, requestSha256 } = proposal;
  const isPlan = changeType === PLAN;
  const warnings = warningsOf(steps, twins);
  const sections: Section[] = [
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
