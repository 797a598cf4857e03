import { isDeepStrictEqual } from "node:util";
import type { Alteration } from "../../change/alteration.ts";
import type { Account } from "../../fabric/client/account.ts";
import { recheckStep } from "../../network/assess.ts";
import { coversCap, riskOf } from "../../network/impact.ts";
import type { Access } from "../../policy/access.ts";
import type { Estate } from "../../query/estate.ts";
import { Failure } from "../../util/failure.ts";
import type { Approval } from "../approval/approval.ts";
import { type BrokerDeps, estateOf } from "../deps.ts";
import type { Owner } from "../journal/entry.ts";
import type { Lease } from "../lease.ts";
import { permittedType } from "../propose/change-types.ts";
import { checkCosts, compileStep, freshSources } from "../propose/compile.ts";
import type { Proposal, Step } from "../propose/proposal.ts";
import type { StoredProposal } from "../propose/proposal-store.ts";
import { maskedFor } from "../propose/shown.ts";
import { PROPOSE_AGAIN, storeUnavailable } from "./problems.ts";

/** A proposal that has been accepted and claimed. Nothing is sent without one. */
export interface Approved {
  stored: StoredProposal;
  proposal: Proposal;
  approval: Approval;
  /** The claim on the proposal or, once a plan is running, the plan's own lease. */
  lease: Lease;
  owner: Owner;
  account: Account;
  signal: AbortSignal;
}

export interface Rechecked {
  alters: Alteration[];
  estate: Estate;
}

/** What a grant allows at this moment. Throws once it has ended. */
export async function accessNow(deps: BrokerDeps, grantId: string): Promise<Access> {
  const access = await deps.accessOf(grantId).catch((error) => {
    throw storeUnavailable(deps, error);
  });
  if (access) return access;
  throw new Failure("grant_ended", "The client's access was revoked or has ended.", { next: "Sign in again." });
}

/**
 * Compiles a step again, against the account, the grant and the limits as they are now. It must come out as it was
 * shown. Gives how it alters the network, and the estate that it read, so that `recheckRisk` reads nothing twice.
 */
export async function recheck(
  deps: BrokerDeps,
  { stored, proposal, account, signal }: Approved,
  step: Step,
): Promise<Rechecked> {
  // Guard: the level is checked again.
  const access = await accessNow(deps, stored.grantId);
  // Guard: the cost limit is checked again.
  checkCosts(deps.settings, proposal.steps);
  const sources = freshSources(account, signal);
  // Guard: the project list and the term limit are checked again.
  const setting = { ...sources, account, access, rails: deps.settings, now: proposal.compiledAt, signal };
  const { step: now, compiled } = await compileStep(permittedType(step.changeType, access), step.spec, setting);

  const moved = (message: string, details = {}) =>
    new Failure("before_moved", message, { next: PROPOSE_AGAIN, details: maskedFor(now, details) });
  // Guard: a resource that has changed stops an update.
  const isAsShown = isDeepStrictEqual([now.before, now.restsOn], [step.before, step.restsOn]);
  // Guard: a request that would now differ is not sent.
  const isSameRequest = isDeepStrictEqual(now.call, step.call);
  if (!isAsShown || !isSameRequest) {
    throw moved("The resource has changed since this was proposed.", { before_now: now.before });
  }
  const estate = estateOf(deps, { account, signal }, { ...sources, now: await account.now(signal) });
  // What the plan itself makes carries no traffic yet, and has no route snapshots to judge it by.
  if (step.inPlan?.actsOnPlanned) return { alters: [], estate };
  const unseen = now.warnings.filter((warning) => !step.warnings.includes(warning));
  // Guard: a warning that was not shown stops a change.
  if (unseen.length) throw moved("There is a warning now that the person was not shown.", { new_warnings: unseen });
  return { alters: compiled.alters ?? [], estate };
}

/** Assesses a step again, on fresh reads. It must do nothing worse to the network than the person was shown. */
export async function recheckRisk({ proposal }: Approved, step: Step, { alters, estate }: Rechecked) {
  // Fabric's table can still hold the routes of sessions that later steps bring back, so a router can look full early.
  const place = proposal.steps.findIndex(({ inPlan }) => inPlan?.id === step.inPlan?.id);
  const shownLater = proposal.steps.slice(place + 1).flatMap(({ impact = [] }) => impact);
  const found = await recheckStep(estate, { alters }, step.impact ?? []);
  const unseen = maskedFor(
    step,
    found.filter((each) => !shownLater.some((shown) => coversCap(shown, each))),
  );
  if (!unseen[0]) return;
  throw new Failure("before_moved", `There is a risk now that the person was not shown. ${unseen[0].message}`, {
    next: PROPOSE_AGAIN,
    details: { risk: riskOf(unseen), new_impact: unseen },
  });
}
