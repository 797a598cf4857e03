import { failureOf, isDeleted, readinessOfSummary, type WriteSummary } from "../../resources/write-summary.ts";
import type { BrokerDeps } from "../deps.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { currentState, type ReadBackContext, reconciled } from "../journal/reconcile.ts";
import { SENT_OUTCOMES } from "./listing.ts";

/** What Fabric shows now of a write that it accepted, worst first. `sent` is one that has not been read back. */
export const STATES_NOW = ["failed", "down", "held", "settling", "removed", "sent", "done"] as const;

export type StepState = (typeof STATES_NOW)[number] | (typeof SENT_OUTCOMES)[JournalEntry["state"]] | "unsent";

export interface StepReport {
  state: StepState;
  entry?: JournalEntry;
  /** The resource as it is now, if it could be read. */
  current?: WriteSummary;
  /** The plan that took this step over. */
  resumedAs?: string;
}

function stateOf({ state, record: { kind, result } }: JournalEntry, current: WriteSummary | undefined): StepState {
  if (state !== "executed") return SENT_OUTCOMES[state];
  // An action's reply is about the action, which can fail while its resource stays well.
  if (failureOf(kind, current ?? result) || (kind === "action" && failureOf(kind, result))) return "failed";
  if (!current) return "sent";
  if (isDeleted(current)) return "removed";
  if (current.waiting && current.waiting.on !== "equinix") return "held";
  if (current.waiting || readinessOfSummary(current) === "changing") return "settling";
  return current.link_down ? "down" : "done";
}

/** A detachment leaves nothing to read back. */
export const wasNotReadBack = ({ state, entry }: StepReport) => state === "sent" && entry?.record.kind !== "detach";

export const stepAsRecorded = (entry: JournalEntry | undefined): StepReport =>
  entry ? { state: stateOf(entry, undefined), entry } : { state: "unsent" };

/** Looks again for what is unknown, and reads back what was changed. */
export async function stepNow(deps: BrokerDeps, recorded: JournalEntry, fabric: ReadBackContext): Promise<StepReport> {
  const entry = await reconciled(deps, recorded, fabric);
  const current = await currentState(deps, entry, fabric);
  return { state: stateOf(entry, current), entry, current };
}
