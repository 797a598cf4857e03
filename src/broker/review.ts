import { PLAN } from "../store/journal.ts";
import { escaped, literal, quoted, visible } from "../text/escape.ts";
import { at, leavesOf, pathText } from "../text/json.ts";
import { costLines, totalCostLines } from "./costs.ts";
import { hasDryRun } from "./dry-run.ts";
import { asReferences } from "./plan/references.ts";
import type { Entry, Proposal, Step } from "./proposal.ts";
import { maskedFor, requestForPerson } from "./shown.ts";
import { KEPT } from "./spec.ts";
import { twinNotice } from "./twins.ts";

export interface Section {
  heading: string;
  tone?: "warning";
  /** True where the lines are the request itself, which reads best in a fixed-width font. */
  exact?: boolean;
  lines: string[];
}

/** What a person is asked to approve. The form and the review page both show exactly this. */
export interface Review {
  title: string;
  sections: Section[];
}

const shownValue = (value: unknown) => (value === KEPT ? KEPT : value === undefined ? "(not set)" : literal(value));

function changeLines(step: Step): string[] {
  const [before, after] = maskedFor(step, [step.before, step.after]);
  const fields = Object.keys({ ...before, ...after });
  return fields.map((field) => `${field}: ${shownValue(at(before, field))} → ${shownValue(at(after, field))}`);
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
  const words = maskedFor(step, {
    effects: step.effects,
    warnings: step.warnings,
    checks: step.checks,
    target: step.target,
  });
  return [
    {
      heading: `${prefix}What will happen`,
      lines: [`${step.changeType}: ${words.target}`, ...words.effects, ...changeLines(step)],
    },
    { heading: `${prefix}Take care`, tone: "warning", lines: words.warnings },
    { heading: `${prefix}Price`, lines: costLines(step) },
    { heading: `${prefix}Checks`, lines: [validationNote(step), ...words.checks] },
    { heading: `${prefix}Exactly what will be sent`, exact: true, lines: requestLines(step) },
  ];
}

function twinLine(twin: Entry): string {
  const { change_id, state, sent_at, uuid } = twinNotice(twin);
  const outcome = state === "executed" ? `it made ${quoted(uuid ?? "a resource")}` : "whether it was made is not known";
  return `The same create (${change_id}) was sent at ${sent_at}, and ${outcome}. Approving may make a second one.`;
}

function planSections(steps: Step[]): Section[] {
  const overview = steps.map(
    (step, index) => `${index + 1}. ${step.inPlan?.id}: ${step.changeType}, ${maskedFor(step, step.target)}`,
  );
  const rules = [
    "The steps run in this order. The first failure stops the plan, and nothing is undone.",
    "A value such as @step.uuid is filled in from that step's result. Nothing else changes after you approve.",
  ];
  return [
    { heading: "The plan", lines: [...overview, ...rules] },
    { heading: "Total price", lines: totalCostLines(steps) },
    ...steps.flatMap((step, index) => stepSections(step, `Step ${index + 1} (${step.inPlan?.id}): `)),
  ];
}

export function reviewOf(changeId: string, proposal: Proposal, twins: Entry[]): Review {
  const { changeType, steps, client, endpoint, compiledAt, specSha256, requestSha256 } = proposal;
  const sections: Section[] = [
    { heading: "This may be a duplicate", tone: "warning", lines: twins.map(twinLine) },
    ...(changeType === PLAN ? planSections(steps) : steps.flatMap((step) => stepSections(step, ""))),
    {
      heading: "About this proposal",
      lines: [
        `${changeId}, proposed ${Math.round((Date.now() - compiledAt) / 1000)} seconds ago${client ? ` by ${quoted(client)}` : ""}, for ${endpoint}`,
        `Spec SHA-256: ${specSha256}`,
        `Request SHA-256: ${requestSha256}`,
        "This server cannot delete anything. Removing a resource is done in the Equinix portal.",
      ],
    },
  ];
  const shown = sections
    .filter(({ lines }) => lines.length)
    .map((section) => ({ ...section, lines: section.lines.map(visible) }));
  const title =
    changeType === PLAN
      ? `Approve this plan of ${steps.length} steps on Equinix Fabric?`
      : "Approve this change on Equinix Fabric?";
  return asReferences({ title, sections: shown }, steps);
}

const STRING_LITERAL = /"(?:[^"\\]|\\.)*"/g;
const MARKUP = /[<>[\]`*~&$]|(?<![A-Za-z0-9])_+|_+(?![A-Za-z0-9])/g;

/** Some hosts render a form as Markdown. Inside a JSON literal an escape means the same, and cannot become a link or hide a line. */
function withoutMarkup(line: string): string {
  return line.replace(STRING_LITERAL, (text) => text.replace(MARKUP, escaped));
}

export function reviewText({ title, sections }: Review): string {
  const blocks = sections.map(({ heading, lines }) =>
    [`${heading}:`, ...lines.map((line) => `- ${withoutMarkup(line)}`)].join("\n"),
  );
  return [title, ...blocks].join("\n\n");
}
