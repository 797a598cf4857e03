import { providerPhaseOf } from "../../fabric/status.ts";
import { failureOf, isDeleted, readinessOfSummary, type WriteSummary } from "../../resources/write-summary.ts";
import type { BrokerDeps } from "../deps.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { currentState, type ReadBackContext, reconciled } from "../journal/reconcile.ts";
import { SENT_OUTCOMES } from "./listing.ts";

/** What Fabric shows now of a write that it accepted, worst first. `sent` is one that has not been read back. */
export const STATES_NOW = ["failed", "held", "settling", "removed", "sent", "done"] as const;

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
  if (kind === "create" && ["provisioning", "awaiting_setup"].includes(providerPhaseOf(current.provider_status)))
    return "held";
  return readinessOfSummary(current) === "changing" ? "settling" : "done";
}

export const stepAsRecorded = (entry: JournalEntry | undefined): StepReport =>
  entry ? { state: stateOf(entry, undefined), entry } : { state: "unsent" };

/** Looks again for what is unknown, and reads back what was changed. */
export async function stepNow(deps: BrokerDeps, recorded: JournalEntry, fabric: ReadBackContext): Promise<StepReport> {
  const entry = await reconciled(deps, recorded, fabric);
  const current = await currentState(deps, entry, fabric);
  return { state: stateOf(entry, current), entry, current };
}
