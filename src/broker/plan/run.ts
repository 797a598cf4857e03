import { setTimeout as sleep } from "node:timers/promises";
import { isNotFound } from "../../fabric/errors.ts";
import { Writer } from "../../fabric/writer.ts";
import { PLAN } from "../../store/journal.ts";
import { Failure } from "../../text/failure.ts";
import { rowsOf, textAt } from "../../text/json.ts";
import { dryRun, hasDryRun } from "../dry-run.ts";
import type { Entry, Parts, Problem, Step } from "../proposal.ts";
import { addressOf, changeFailed, collectionAt, readBack, settling, stateOf } from "../resources.ts";
import { type Approved, grantEnded, problemOf, recheck, sendStep, unjournalled } from "../send.ts";
import { idsIn, maskedFor, replaceIds } from "../shown.ts";
import { inStep } from "./compile.ts";
import { stepChangeId } from "./progress.ts";
import { asReferences, standInsOf } from "./references.ts";

// As long as Equinix's own Terraform provider waits for a connection.
const SETTLE_LIMIT_MS = 15 * 60_000;
const LONGEST_POLL_MS = 10_000;

interface Sent {
  step: Step;
  createdId: string | undefined;
}

/** Waits until what a step made or changed can take the next write, and gives it as it then is. */
async function settled(parts: Parts, approved: Approved, { step, createdId }: Sent): Promise<unknown> {
  const isBulk = step.kind === "create" && !createdId;
  const read = readBack(isBulk ? "update" : step.kind, collectionAt(addressOf(step.call)), createdId);
  if (!read) return undefined;
  const giveUpAt = Date.now() + SETTLE_LIMIT_MS;
  for (let pause = 200; ; pause = Math.min(pause * 1.5, LONGEST_POLL_MS)) {
    const reply = await approved.account.reader.read(read, approved.signal).catch((error) => {
      // A new resource can take a moment to be readable.
      if (isNotFound(error)) return { state: "PENDING" };
      throw error;
    });
    if (step.kind === "update" && changeFailed(textAt(reply, "change", "status"))) {
      throw new Failure(
        "not_settled",
        `It needs step ${step.inPlan?.id}, which Fabric accepted and then did not apply.`,
      );
    }
    const rows = isBulk ? rowsOf(reply).filter((row) => settling(row) === "changing") : [reply];
    const unsettled = rows.find((row) => settling(row) !== "settled");
    if (unsettled === undefined) return reply;
    if (settling(unsettled) === "failed" || Date.now() > giveUpAt) {
      throw new Failure("not_settled", `It needs step ${step.inPlan?.id}, whose resource is ${stateOf(unsettled)}.`, {
        next: "Find out why with fabric_check_health, then propose the remaining steps.",
      });
    }
    await sleep(pause, undefined, { signal: approved.signal });
    if (!(await parts.standing(approved.stored.grantId))) throw grantEnded();
  }
}

async function runSteps(
  parts: Parts,
  approved: Approved,
  stillOurs: () => Promise<boolean>,
): Promise<Problem | undefined> {
  const { account, owner, signal, proposal, stored } = approved;
  const standIns = standInsOf(proposal.steps);
  const results = new Map<string, string>();
  const unsettled = new Map<string, Sent>();

  for (const [index, planned] of proposal.steps.entries()) {
    const { id = "", needs = [] } = planned.inPlan ?? {};
    try {
      for (const [earlierId, earlier] of unsettled) {
        if (!needs.includes(earlierId)) continue;
        const group = textAt(await settled(parts, approved, earlier), "redundancy", "group");
        if (group && earlier.step.inPlan) results.set(earlier.step.inPlan.standIns.redundancy_group, group);
        unsettled.delete(earlierId);
      }
      const step = { ...replaceIds(planned, results), inPlan: planned.inPlan };
      const missing = idsIn(step.call).find((each) => standIns.has(each));
      if (missing) throw new Failure("reference_missing", `Fabric gave no value for ${standIns.get(missing)}.`);

      const place = { changeId: stepChangeId(stored.changeId, index), planId: stored.changeId };
      await recheck(parts, approved, step);
      if (hasDryRun(step)) await dryRun(parts, step, { account, owner, signal, ...place });
      const { entry, createdId } = await sendStep(parts, approved, step, { ...place, stillOurs });
      const { problem } = entry.record;
      if (entry.state !== "executed" && problem) return { ...problem, message: `Step ${id}: ${problem.message}` };
      if (createdId && step.inPlan) results.set(step.inPlan.standIns.uuid, createdId);
      unsettled.set(id, { step, createdId });
    } catch (error) {
      return problemOf(inStep(id, error, proposal.steps), parts, signal);
    }
  }
  return undefined;
}

/** Journals a plan, then runs its steps until one fails. `finished` resolves when it has ended either way. */
export async function startPlan(
  parts: Parts,
  approved: Approved,
  claimedUntil: number,
): Promise<{ finished: Promise<void> }> {
  const { proposal, stored, owner, human, account } = approved;
  const steps = proposal.steps.map((step) => {
    const shown = maskedFor(step, { target: step.target, spec: step.spec });
    return { id: step.inPlan?.id ?? "", changeType: step.changeType, ...asReferences(shown, proposal.steps) };
  });
  // Its deadline is renewed while it runs. If this process dies, the plan reads as stopped once that has passed.
  const leaseMs = new Writer(account).sendLimitMs;
  const record = { target: `plan of ${steps.length} steps`, client: proposal.client, human, steps };
  const head = {
    ...owner,
    changeId: stored.changeId,
    planId: proposal.resumes ?? null,
    changeType: PLAN,
    fingerprint: null,
    resourceId: null,
  };
  const entry: Entry = { ...head, state: "sending", sentAt: Date.now(), deadline: Date.now() + leaseMs, record };
  await parts.journal.add(entry, "any").catch((error) => {
    throw unjournalled(parts, error);
  });

  let heldUntil = Date.now() < claimedUntil ? entry.deadline : 0;
  async function renew(): Promise<boolean> {
    const until = Date.now() + leaseMs;
    // A renewal that lands after the deadline is too late, even if it left before.
    const held =
      Date.now() < heldUntil && (await parts.journal.extend(stored.changeId, until)) && Date.now() < heldUntil;
    heldUntil = held ? until : 0;
    return held;
  }
  const heartbeat = setInterval(() => renew().catch(() => {}), leaseMs / 3);
  // The call that started the plan returns long before it ends, so only a shutdown interrupts it from here on.
  const finished = runSteps(parts, { ...approved, signal: parts.stopping }, renew)
    .then((problem) =>
      parts.journal.settle({ ...entry, state: problem ? "stopped" : "executed", record: { ...record, problem } }),
    )
    .catch((error) =>
      parts.log.error({ err: error, change_id: stored.changeId }, "could not journal the end of a plan"),
    )
    .finally(() => clearInterval(heartbeat));
  return { finished };
}
