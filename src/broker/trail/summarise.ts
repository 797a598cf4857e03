import { changeTitle, headlineText } from "../../change/title.ts";
import { counted } from "../../network/comparison.ts";
import { type LinkChange, riskOf } from "../../network/impact.ts";
import { totalsOf } from "../../pricing/price.ts";
import { leavesOf } from "../../util/walk-json.ts";
import { NOT_ASSESSED, warningsOf } from "../approval/approval-content.ts";
import { requestLines, validationNote } from "../approval/step-sections.ts";
import { proposalTitle, stepTitle, wordsOf } from "../approval/step-words.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { groupSteps, type PlannedStep, plannedStepsOf } from "../plan/outline.ts";
import { asReferences } from "../plan/references.ts";
import { costLines, totalsIn } from "../propose/costs.ts";
import { PLAN, type Proposal, type Step } from "../propose/proposal.ts";
import { requestForModel } from "../propose/shown.ts";
import { moveSentences } from "./move-words.ts";
import type { ChangeSummary, StepSummary } from "./summary.ts";

const MOST_STEPS_APART = 10;

const groupsOf = (steps: PlannedStep[] = []) =>
  steps.length > MOST_STEPS_APART ? groupSteps(steps).filter(({ indexes }) => indexes.length > 2) : [];

function billingAccountsIn(bodies: unknown[]): string[] {
  const leaves = bodies.flatMap((body) => [...leavesOf(body)]);
  return [...new Set(leaves.flatMap(([path, value]) => (path.at(-1) === "accountNumber" ? String(value) : [])))];
}

function stepSummaryOf(step: Step, request: string[]): StepSummary {
  const { target, headline, effects, checks } = wordsOf(step);
  const { changeType, kind, price, termMonths } = step;
  const smallPrint = [...costLines(step), validationNote(step), ...checks];
  const words = {
    title: stepTitle(step),
    target,
    ends: headline?.ends,
    moves: moveSentences(step),
    effects,
    smallPrint,
  };
  return {
    id: step.inPlan?.id,
    changeType,
    kind,
    ...words,
    on: step.projects?.length ? undefined : headline?.on,
    risk: riskOf(step.impact ?? []),
    price,
    termMonths,
    request,
  };
}

/** The network knows a new connection's ends only by id. Its order has looked up their names. */
function withOrderedEnds(link: LinkChange, steps: Step[]): LinkChange {
  const order = steps.find(
    (step) => step.changeType === "connection_create" && step.headline?.name === link.after.name,
  );
  const ends = !link.before && order && wordsOf(order).headline?.ends;
  return ends ? { ...link, after: { ...link.after, ends } } : link;
}

function duplicateWarning({ state, sentAt, record: { target } }: JournalEntry): string {
  const outcome = state === "executed" ? "and made" : "with an unknown outcome";
  const day = new Date(sentAt).toISOString().slice(0, 10);
  return `This may be a duplicate: the same ${target.replace(/^new /, "")} was ordered on ${day}, ${outcome}.`;
}

/** It holds no secret, unless `requestOf` shows one. */
export function summaryOfProposal(
  proposal: Proposal,
  proposedAt: number,
  duplicates: JournalEntry[],
  requestOf = requestForModel,
): ChangeSummary {
  const { steps, client, recipe, resumes, mayRefreshRoutes, requestSha256, specSha256 } = proposal;
  const assessment = proposal.assessment ?? NOT_ASSESSED;
  const summary: ChangeSummary = {
    title: proposalTitle(proposal),
    isPlan: proposal.changeType === PLAN,
    client,
    proposedAt,
    recipe,
    resumes,
    assessment: { ...assessment, links: assessment.links?.map((link) => withOrderedEnds(link, steps)) },
    warnings: [...duplicates.map(duplicateWarning), ...warningsOf(steps, [])],
    duplicates: [...new Set(duplicates.map(({ planId, changeId }) => planId ?? changeId))],
    totals: totalsIn(steps),
    projects: [...new Set(steps.flatMap((step) => step.projects ?? []))],
    billingAccounts: billingAccountsIn(steps.map((step) => requestForModel(step).body)),
    mayRefreshRoutes,
    requestSha256,
    specSha256,
    steps: steps.map((step) => stepSummaryOf(step, requestLines(requestOf(step)))),
    groups: groupsOf(plannedStepsOf(steps)),
  };
  return asReferences(summary, steps);
}

/** For a change that was sent with no question on record: by an earlier release, or unconfirmed. */
export function summaryOfEntry(entry: JournalEntry, stepEntries: (JournalEntry | undefined)[]): ChangeSummary {
  const { target, client, recipe, steps: planned } = entry.record;
  const listed = planned ?? [{ id: undefined, changeType: entry.changeType, target }];
  const steps = listed.map((step, index): StepSummary => {
    const { id, changeType, target } = step;
    const { kind, price, request } = stepEntries[index]?.record ?? {};
    const title = changeTitle(step);
    const lines = request ? requestLines(request) : [];
    return { id, changeType, kind, title, target, moves: [], effects: [], smallPrint: [], price, request: lines };
  });
  const planTitle = recipe?.headline ? headlineText(recipe.headline) : `Plan of ${counted(steps.length, "step")}`;
  return {
    title: planned ? planTitle : (steps[0]?.title ?? target),
    isPlan: planned !== undefined,
    client,
    recipe,
    resumes: (planned && entry.planId) || undefined,
    warnings: [],
    duplicates: [],
    totals: totalsOf(steps.flatMap((step) => step.price ?? [])),
    projects: [],
    billingAccounts: billingAccountsIn(stepEntries.map((each) => each?.record.request?.body)),
    steps,
    groups: groupsOf(planned),
  };
}
