import { setTimeout as sleep } from "node:timers/promises";
import { FabricError, isNotFound } from "../../fabric/client/errors.ts";
import { addressOf, collectionAt, readBack, settling, stateOf, summaryOf } from "../../resources/read-back.ts";
import { Failure } from "../../util/failure.ts";
import { listAt, rowsOf, textAt } from "../../util/json.ts";
import { type Approved, accessNow } from "../execute/send.ts";
import { AFTER_FAILURE, failureOf } from "../journal/failed-resource.ts";
import type { BrokerDeps, Entry, Step } from "../proposal.ts";

// As long as Equinix's own Terraform provider waits for a connection.
const WAIT_LIMIT_MINUTES = 15;
const LONGEST_PAUSE_MS = 10_000;
// A round that took longer spanned a sleep of this machine, which does not use up the wait.
const LONGEST_ROUND_MS = 60_000;
const PASSING_CODES = new Set(["fabric_unavailable", "fabric_unreachable", "rate_limited", "store_unavailable"]);

class StillChanging extends Failure {}

function isPassing(error: unknown): boolean {
  // An error page that holds none of Fabric's errors came from something in between, whatever its status.
  if (error instanceof FabricError && !error.details.fabric_errors) return true;
  return error instanceof StillChanging || (error instanceof Failure && PASSING_CODES.has(error.code));
}

/** Repeats `attempt` through passing faults, up to the wait limit. An attempt that throws must have sent no write. */
export async function patiently<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  let waitedMs = 0;
  for (let pause = 200; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const startedAt = Date.now();
    try {
      return await attempt();
    } catch (error) {
      if (!isPassing(error) || waitedMs > WAIT_LIMIT_MINUTES * 60_000) throw error;
      const asked = error instanceof FabricError ? (error.retryAfterMs ?? 0) : 0;
      await sleep(Math.min(Math.max(pause, asked), LONGEST_ROUND_MS), undefined, { signal });
    }
    waitedMs += Math.min(Date.now() - startedAt, LONGEST_ROUND_MS);
  }
}

export interface Sent {
  step: Step;
  entry: Entry;
  createdId: string | undefined;
}

/** Throws unless the resource of a step can take the next write. */
function assertSettled(step: Step, row: unknown): void {
  const id = step.inPlan?.id;
  const result = summaryOf(step.resource, row);
  const failure = failureOf(step.kind, result);
  if (failure) {
    throw new Failure("not_settled", `It needs step ${id}, which was accepted and then failed: ${failure}.`, {
      next: AFTER_FAILURE,
      details: { failed: { step: id, result } },
    });
  }
  const needs = `It needs step ${id}, whose resource is`;
  const next = "Find out why with fabric_check_health, then propose the remaining steps.";
  const standing = settling(row);
  if (standing === "failed") throw new Failure("not_settled", `${needs} ${stateOf(row)}.`, { next });
  if (standing === "changing") {
    const message = `${needs} still changing (${stateOf(row)}) after ${WAIT_LIMIT_MINUTES} minutes.`;
    throw new StillChanging("not_settled", message, { next });
  }
}

/** Waits until what a step made or changed can take the next write, and gives it as it then is. */
export async function settled(
  parts: BrokerDeps,
  approved: Approved,
  { step, entry, createdId }: Sent,
): Promise<unknown> {
  const isBulk = step.kind === "create" && !createdId;
  const read = readBack(isBulk ? "update" : step.kind, collectionAt(addressOf(step.call)), createdId);
  if (!read) return undefined;
  const madeIds = listAt(entry.record.result, "uuids");
  return patiently(approved.signal, async () => {
    await accessNow(parts, approved.stored.grantId);
    const reply = await approved.account.reader.read(read, approved.signal).catch((error) => {
      // A new resource can take a moment to be readable.
      if (isNotFound(error)) return { state: "PENDING" };
      throw error;
    });
    // In a list, any row that is changing holds up the next write, but only this step's own rows can fail it.
    const rows = isBulk
      ? rowsOf(reply).filter((row) => madeIds.includes(textAt(row, "uuid")) || settling(row) === "changing")
      : [reply];
    for (const row of rows) assertSettled(step, row);
    return reply;
  });
}
