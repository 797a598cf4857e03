import { Writer } from "../../fabric/client/writer.ts";
import { PLAN } from "../../store/journal.ts";
import { Failure } from "../../util/failure.ts";
import { textAt } from "../../util/json.ts";
import { type Approved, problemOf, recheck, sendStep, storeUnavailable, unjournalled } from "../execute/send.ts";
import type { BrokerDeps, Entry, Problem } from "../proposal.ts";
import { dryRun, hasDryRun } from "../propose/dry-run.ts";
import { idsIn, maskedFor, replaceIds } from "../shown.ts";
import { inStep } from "./compile.ts";
import { stepChangeId } from "./progress.ts";
import { asReferences, standInsOf } from "./references.ts";
import { patiently, type Sent, settled } from "./waiting.ts";

// A plan goes on after a night's sleep of the machine, but nobody expects an order days after approving it.
const APPROVAL_LASTS_MS = 24 * 3_600_000;

async function runSteps(
  parts: BrokerDeps,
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
      const { entry, createdId } = await patiently(signal, async () => {
        await recheck(parts, approved, step);
        if (hasDryRun(step)) await dryRun(parts, step, { account, owner, signal, ...place });
        return sendStep(parts, approved, step, { ...place, stillOurs });
      });
      const { problem } = entry.record;
      if (entry.state !== "executed" && problem) return { ...problem, message: `Step ${id}: ${problem.message}` };
      if (createdId && step.inPlan) results.set(step.inPlan.standIns.uuid, createdId);
      unsettled.set(id, { step, entry, createdId });
    } catch (error) {
      return problemOf(inStep(id, error, proposal.steps), parts, signal);
    }
  }
  return undefined;
}

/** Journals a plan, then runs its steps until one fails. `finished` resolves when it has ended either way. */
export async function startPlan(
  parts: BrokerDeps,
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

  // If the entry landed after the claim lapsed, another replica may already have reported not_executed.
  const sendsUntil = Date.now() < claimedUntil ? entry.sentAt + APPROVAL_LASTS_MS : 0;
  async function renew(): Promise<boolean> {
    if (Date.now() >= sendsUntil) return false;
    return parts.journal.extend(stored.changeId, Date.now() + leaseMs).catch((error) => {
      throw storeUnavailable(parts, error);
    });
  }
  parts.journal.runningHere.add(stored.changeId);
  const heartbeat = setInterval(() => renew().catch(() => {}), leaseMs / 3);
  // The call that started the plan returns long before it ends, so only a shutdown interrupts it from here on.
  const finished = runSteps(parts, { ...approved, signal: parts.stopping }, renew)
    .then((problem) =>
      parts.journal.settle({ ...entry, state: problem ? "stopped" : "executed", record: { ...record, problem } }),
    )
    .catch((error) =>
      parts.log.error({ err: error, change_id: stored.changeId }, "could not journal the end of a plan"),
    )
    .finally(() => {
      clearInterval(heartbeat);
      parts.journal.runningHere.delete(stored.changeId);
    });
  return { finished };
}
