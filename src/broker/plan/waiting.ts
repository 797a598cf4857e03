import { setTimeout as sleep } from "node:timers/promises";
import { FabricError } from "../../fabric/client/errors.ts";
import { addressOf } from "../../resources/addresses.ts";
import { readSettling } from "../../resources/read-back.ts";
import { failureOf, readinessOfSummary, type WriteSummary } from "../../resources/write-summary.ts";
import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import { type Approved, accessNow } from "../execute/recheck.ts";
import { AFTER_FAILURE, type JournalEntry } from "../journal/entry.ts";
import type { Step } from "../propose/proposal.ts";

// As long as Equinix's own Terraform provider waits for a connection.
const WAIT_LIMIT_MINUTES = 15;
const LONGEST_PAUSE_MS = 10_000;
// A round that took longer spanned a sleep of this machine, which does not use up the wait.
const LONGEST_ROUND_MS = 60_000;
const TRANSIENT_CODES = new Set(["fabric_unavailable", "fabric_unreachable", "rate_limited", "store_unavailable"]);

/** What a step waits for. It becomes the reason why the plan stopped, if the wait runs out. */
export class NotYet extends Failure {}

function isTransient(error: unknown): boolean {
  // An error page that holds none of Fabric's errors came from something in between, whatever its status.
  if (error instanceof FabricError && !error.details.fabric_errors) return true;
  if (!(error instanceof Failure)) return false;
  // A risk that has become unknown rests on a read that failed or a snapshot that is old, and either can pass.
  return error instanceof NotYet || TRANSIENT_CODES.has(error.code) || error.details.risk === "unknown";
}

/** Repeats `attempt` through transient faults, up to the wait limit. An attempt that throws must have sent no write. */
export async function retrying<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  let waitedMs = 0;
  for (let pause = 200; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const startedAt = Date.now();
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error) || waitedMs > WAIT_LIMIT_MINUTES * 60_000) throw error;
      const asked = error instanceof FabricError ? (error.retryAfterMs ?? 0) : 0;
      await sleep(Math.min(Math.max(pause, asked), LONGEST_ROUND_MS), undefined, { signal });
    }
    waitedMs += Math.min(Date.now() - startedAt, LONGEST_ROUND_MS);
  }
}

export type SentStep = { step: Step; entry: JournalEntry; createdId?: string };

/** Throws unless the resource of a step can take the next write. */
function assertSettled(step: Step, result: WriteSummary): void {
  const id = step.inPlan?.id;
  const failure = failureOf(step.kind, result);
  if (failure) {
    throw new Failure("not_settled", `It needs step ${id}, which was accepted and then failed: ${failure}.`, {
      next: AFTER_FAILURE,
      details: { failed: { step: id, result } },
    });
  }
  const needs = `It needs step ${id}, whose resource is`;
  const next = "Find out why with fabric_check_health, then propose the remaining steps.";
  const readiness = readinessOfSummary(result);
  if (readiness === "failed") throw new Failure("not_settled", `${needs} ${result.state}.`, { next });
  if (readiness === "changing") {
    const message = `${needs} still changing (${result.state}) after ${WAIT_LIMIT_MINUTES} minutes.`;
    throw new NotYet("not_settled", message, { next });
  }
}

/** Waits until what a step made or changed can take the next write, and gives it as it then is. */
export async function waitUntilSettled(
  deps: BrokerDeps,
  { stored, account, signal }: Approved,
  { step, entry, createdId }: SentStep,
): Promise<WriteSummary[]> {
  const { kind, resource, call } = step;
  const write = { kind, resource, address: addressOf(call), createdId, createdIds: entry.record.result?.uuids };
  return retrying(signal, async () => {
    await accessNow(deps, stored.grantId);
    const summaries = await readSettling(account.reader, write, signal);
    for (const summary of summaries) assertSettled(step, summary);
    return summaries;
  });
}
