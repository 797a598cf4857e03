import { quoted } from "../../util/escape.ts";
import { duplicateNotice } from "../journal/duplicate-creates.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { asReferences } from "../plan/references.ts";
import { termLines } from "../propose/costs.ts";
import type { Step } from "../propose/proposal.ts";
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
export function warningsOf(steps: Step[], duplicates: JournalEntry[]): string[] {
  const warnings = [...duplicates.map(duplicateWarning), ...steps.flatMap(stepWarnings)];
  return asReferences(warnings, steps).sort((one, other) => rankOf(one) - rankOf(other));
}
