import { Writer } from "../../fabric/client/writer.ts";
import { idsIn } from "../../resources/addresses.ts";
import { Failure } from "../../util/failure.ts";
import type { BrokerDeps } from "../deps.ts";
import { problemOf, storeUnavailable, unjournalled } from "../execute/problems.ts";
import { type Approved, recheck, recheckRisk } from "../execute/recheck.ts";
import { sendStep } from "../execute/send.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { Lease } from "../lease.ts";
import { dryRun, hasDryRun } from "../propose/dry-run.ts";
import { PLAN } from "../propose/proposal.ts";
import { replaceIds } from "../propose/shown.ts";
import type { Problem } from "../states.ts";
import { inStep } from "./compile.ts";
import { plannedStepsOf, planTarget } from "./outline.ts";
import { Pacing } from "./pacing.ts";
import { partnerCheck } from "./partners.ts";
import { stepChangeId } from "./progress.ts";
import { standInsOf } from "./references.ts";
import { retrying, type SentStep, waitUntilSettled } from "./waiting.ts";

// A plan goes on after a night's sleep of the machine, but nobody expects an order days after approving it.
const APPROVAL_LASTS_MS = 24 * 3_600_000;

type ReportHoldUp = (heldUp: string | undefined) => Promise<void>;

async function runSteps(
  deps: BrokerDeps,
  approved: Approved,
  reportHoldUp: ReportHoldUp,
): Promise<Problem | undefined> {
  const { account, owner, signal, proposal, stored } = approved;
  const standIns = standInsOf(proposal.steps);
  const results = new Map<string, string>();
  const unsettled = new Map<string, SentStep>();
  const pacing = deps.settings.paceWrites ? new Pacing() : undefined;

  for (const [index, planned] of proposal.steps.entries()) {
    const { id = "", needs = [] } = planned.inPlan ?? {};
    try {
      for (const [earlierId, earlier] of unsettled) {
        if (!needs.includes(earlierId)) continue;
        const group = (await waitUntilSettled(deps, approved, earlier))[0]?.redundancy_group;
        if (group && earlier.step.inPlan) results.set(earlier.step.inPlan.standIns.redundancy_group, group);
        unsettled.delete(earlierId);
      }
      const step = { ...replaceIds(planned, results), inPlan: planned.inPlan };
      const missing = idsIn(step.call).find((each) => standIns.has(each));
      if (missing) throw new Failure("reference_missing", `Fabric gave no value for ${standIns.get(missing)}.`);

      const place = { changeId: stepChangeId(stored.changeId, index), planId: stored.changeId };
      const requirePartners = partnerCheck(deps, approved, step);
      // Before the checks, so that they are fresh when the write leaves.
      await pacing?.waitForGap(step, signal);
      const { entry, createdId } = await retrying(signal, async () => {
        const rechecked = await recheck(deps, approved, step);
        try {
          await requirePartners(rechecked);
          // Guard: a plan's step that has become riskier is not sent.
          await recheckRisk(approved, step, rechecked);
        } catch (error) {
          if (error instanceof Failure) await reportHoldUp(`Step ${id} is held back. ${error.message}`);
          throw error;
        }
        await reportHoldUp(undefined);
        if (hasDryRun(step)) await dryRun(deps, step, { account, owner, signal, ...place });
        return sendStep(deps, approved, step, place);
      });
      pacing?.sent(step);
      const { problem } = entry.record;
      // Guard: a plan stops at its first failure.
      if (entry.state !== "executed" && problem) return { ...problem, message: `Step ${id}: ${problem.message}` };
      if (createdId && step.inPlan) results.set(step.inPlan.standIns.uuid, createdId);
      unsettled.set(id, { step, entry, createdId });
    } catch (error) {
      return problemOf(inStep(id, error, proposal.steps), deps, signal);
    }
  }
  return undefined;
}

/** Journals a plan, then runs its steps until one fails. `finished` resolves when it has ended either way. */
export async function startPlan(deps: BrokerDeps, approved: Approved): Promise<{ finished: Promise<void> }> {
  const { proposal, stored, approval, lease: claim, owner, account } = approved;
  const { client, recipe } = proposal;
  const steps = plannedStepsOf(proposal.steps);
  // The entry's lease is renewed while the plan runs. If this process dies, the plan reads as stopped once it lapses.
  const leaseMs = new Writer(account).sendLimitMs;
  const record = { target: planTarget(proposal), client, human: approval.human, steps, recipe };
  const ids = { changeId: stored.changeId, planId: proposal.resumes ?? null, fingerprint: null, resourceId: null };
  const times = { sentAt: Date.now(), lease: Lease.lasting(leaseMs) };
  const entry: JournalEntry = { ...owner, ...ids, ...times, changeType: PLAN, state: "sending", record };
  await deps.journal.add(entry, "any").catch((error) => {
    throw unjournalled(deps, error);
  });

  const lease = new Lease(entry.sentAt + APPROVAL_LASTS_MS, () =>
    deps.journal.renew(stored.changeId, Lease.lasting(leaseMs)).catch((error) => {
      throw storeUnavailable(deps, error);
    }),
  );
  // If the entry landed after the claim lapsed, another replica may already have reported not_executed.
  // Guard: a plan whose claim lapsed does not start.
  if (claim.hasLapsed()) lease.forfeit();
  deps.journal.runningHere.add(stored.changeId);
  const heartbeat = setInterval(() => lease.isHeld().catch(() => {}), leaseMs / 3);
  let reported: string | undefined;
  const reportHoldUp: ReportHoldUp = async (heldUp) => {
    if (heldUp === reported) return;
    await deps.journal.annotate(stored.changeId, { ...record, heldUp }).catch((error) => {
      throw storeUnavailable(deps, error);
    });
    reported = heldUp;
  };
  // The call that started the plan returns long before it ends, so only a shutdown interrupts it from here on.
  const finished = runSteps(deps, { ...approved, lease, signal: deps.stopping }, reportHoldUp)
    .then((problem) =>
      deps.journal.settle({ ...entry, state: problem ? "stopped" : "executed", record: { ...record, problem } }),
    )
    .catch((error) => deps.log.error({ err: error, change_id: stored.changeId }, "could not journal the end of a plan"))
    .finally(() => {
      clearInterval(heartbeat);
      deps.journal.runningHere.delete(stored.changeId);
    });
  return { finished };
}
