import { quoted } from "../../util/escape.ts";
import { twinNotice } from "../journal/duplicate-creates.ts";
import { asReferences } from "../plan/references.ts";
import type { Entry, Step } from "../proposal.ts";
import { wordsOf } from "./step-words.ts";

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

function duplicateWarning(twin: Entry): string {
  const { change_id, state, sent_at, uuid } = twinNotice(twin);
  const outcome = state === "executed" ? `it made ${quoted(uuid ?? "a resource")}` : "whether it was made is not known";
  return `This may be a duplicate of an earlier order. The same create (${change_id}) was sent at ${sent_at}, and ${outcome}. Approving may make a second one.`;
}

function stepWarnings(step: Step, index: number): string[] {
  const term = (step.termMonths ?? 1) > 1 ? [`Commits you to ${step.termMonths} months.`] : [];
  return [...wordsOf(step).warnings, ...term].map((warning) =>
    step.inPlan ? `Step ${index + 1}: ${warning}` : warning,
  );
}

/** Every warning about a proposal, worst first. */
export function warningsOf(steps: Step[], twins: Entry[]): string[] {
  const warnings = [...twins.map(duplicateWarning), ...steps.flatMap(stepWarnings)];
  return asReferences(warnings, steps).sort((one, other) => rankOf(one) - rankOf(other));
}
