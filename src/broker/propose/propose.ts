import { parseSpec } from "../../change/spec.ts";
import { canLoseRoutes } from "../../network/alter.ts";
import { assessSteps } from "../../network/assess.ts";
import { allows, refusal } from "../../policy/access.ts";
import { Pricer } from "../../pricing/pricer.ts";
import { idsIn } from "../../resources/addresses.ts";
import { PROBE } from "../../resources/probes/run.ts";
import { Failure } from "../../util/failure.ts";
import { sha256 } from "../../util/hash.ts";
import type { JsonRecord } from "../../util/json.ts";
import { type BrokerDeps, type Caller, estateOf, ownerOf } from "../deps.ts";
import { duplicateNotice, type Owner } from "../journal/entry.ts";
import { isLong, withLastCautions } from "../plan/brief.ts";
import { compilePlan, followsMove, inStep } from "../plan/compile.ts";
import { draftSteps, parsePlan } from "../plan/draft.ts";
import { asReferences, standInsOf } from "../plan/references.ts";
import { stepsOf } from "../plan/resume.ts";
import { recipeNamed } from "../recipes/index.ts";
import { PLAN_ACCESS, permittedType } from "./change-types.ts";
import { type CompiledStep, type CompileSetting, checkCosts, compileStep, freshSources } from "./compile.ts";
import { dryRun, hasDryRun } from "./dry-run.ts";
import { changeIdOf, newToken, PLAN, type Proposal, type Step } from "./proposal.ts";
import { proposalResult } from "./proposal-result.ts";
import { fingerprintOf, maskedFor, requestForPerson } from "./shown.ts";
import { compileRecipe } from "./write-recipe.ts";

const LIFETIME_SECONDS = 600;
const MOST_PENDING = 100;

type Compiler = (setting: CompileSetting) => Promise<{ compiled: CompiledStep[]; recipe?: Proposal["recipe"] }>;

/** Checks a spec, with no request to Fabric, and gives what compiles it. */
async function compilerFor(deps: BrokerDeps, changeType: string, given: JsonRecord, caller: Caller): Promise<Compiler> {
  const { access } = caller;
  const recipe = recipeNamed(changeType);
  if (recipe) {
    if (!allows(access, recipe.access)) throw refusal(access, recipe.name, recipe.access);
    const spec = parseSpec(recipe.name, recipe.spec, given);
    return (setting) => compileRecipe(deps, recipe, spec, caller, setting);
  }
  if (changeType !== PLAN) {
    const type = permittedType(changeType, access);
    const spec = parseSpec(type.name, type.spec, given);
    return async (setting) => ({ compiled: [await compileStep(type, spec, setting)] });
  }
  const mayPlan = allows(access, PLAN_ACCESS);
  if (!mayPlan && (!given.resume || given.steps)) throw refusal(access, "A plan", PLAN_ACCESS);
  const { steps, recipe: resumed } = await stepsOf(deps, parsePlan(given), caller);
  // Whoever may use a recipe may finish what it left, as it wrote it.
  if (!mayPlan && !allows(access, recipeNamed(resumed?.name ?? "")?.access ?? PLAN_ACCESS))
    throw refusal(access, "A plan", PLAN_ACCESS);
  const drafts = draftSteps(steps, access);
  return async (setting) => ({ compiled: await compilePlan(drafts, setting), recipe: resumed });
}

/** Dry-runs, prices and explains every step, all at once. */
async function checkAndPrice(
  deps: BrokerDeps,
  compiledSteps: CompiledStep[],
  owner: Owner,
  caller: Caller,
): Promise<Step[]> {
  const { account, signal } = caller;
  const drafts = compiledSteps.map(({ step }) => step);
  const standIns = standInsOf(drafts);
  const pricer = new Pricer(account.reader, deps.pricing, signal);
  return Promise.all(
    compiledSteps.map(async ({ step, compiled }) => {
      const canDryRun =
        hasDryRun(step) && !followsMove(step, drafts) && !idsIn(step.call).some((id) => standIns.has(id));
      const [echo, price, more] = await Promise.all([
        canDryRun ? dryRun(deps, step, { account, owner, signal }) : undefined,
        compiled.price?.(pricer),
        compiled.explain?.(),
      ]).catch((error) => {
        throw step.inPlan ? inStep(step.inPlan.id, error, drafts) : error;
      });
      const effects = [...step.effects, ...(more?.effects ?? [])];
      const warnings = [...step.warnings, ...(more?.warnings ?? [])];
      return { ...step, dryRun: echo, price, headline: more?.headline ?? step.headline, effects, warnings };
    }),
  );
}

/** Checks, compiles, dry-runs, prices and assesses a change, and stores it under a token. It writes nothing to Fabric. */
export async function propose(deps: BrokerDeps, changeType: string, given: JsonRecord, caller: Caller) {
  const { account, access, signal, client, grantId } = caller;
  const compile = await compilerFor(deps, changeType, given, caller);
  const now = await account.now(signal);
  const sources = freshSources(account, signal);
  const { compiled, recipe } = await compile({ ...sources, account, access, signal, now, rails: deps.settings });
  const owner = await ownerOf(caller);
  const altering = compiled.map(({ step, compiled: { alters } }) => ({ ...step.inPlan, alters }));
  const [priced, { steps: assessed, leftDown, ...whole }] = await Promise.all([
    checkAndPrice(deps, compiled, owner, caller),
    assessSteps(estateOf(deps, caller, { ...sources, now }), altering),
  ]);
  const steps = priced.map((step, index) => ({ ...step, impact: assessed[index]?.impact }));
  const told = recipe || isLong(steps) ? withLastCautions(whole) : whole;
  const assessment = maskedFor(steps, asReferences(told, steps));
  checkCosts(deps.settings, steps);

  const hashOf = (part: (step: Step) => unknown) => sha256(JSON.stringify(asReferences(steps.map(part), steps)));
  const hashes = { requestSha256: hashOf(requestForPerson), specSha256: hashOf((step) => step.spec) };
  const resumes = changeType === PLAN ? parsePlan(given).resume || undefined : undefined;
  const { person, endpoint } = owner;
  const content: Proposal = {
    changeType: recipe ? PLAN : changeType,
    recipe,
    steps,
    assessment,
    leftDown,
    client,
    endpoint,
    resumes,
    compiledAt: now,
    ...hashes,
  };
  if (
    content.changeType === PLAN &&
    altering.some(({ alters, actsOnPlanned }) => !actsOnPlanned && alters?.some(canLoseRoutes))
  )
    content.mayRefreshRoutes = allows(access, [PROBE]);
  const token = newToken();
  const [changeId, createdAt] = [changeIdOf(token), Date.now()];
  const stored = { changeId, grantId, person, createdAt, expiresAt: createdAt + LIFETIME_SECONDS * 1000, content };
  const duplicates = await deps.journal.duplicates(owner, steps.map(fingerprintOf));
  if (!(await deps.proposals.add(stored, token, MOST_PENDING))) {
    throw new Failure("too_many_proposals", `${MOST_PENDING} proposals are already waiting.`, {
      next: "Confirm some, or let them expire.",
    });
  }
  const head = { phase: "dry_run", change_id: changeId, change_type: changeType, recipe: resumes && recipe?.name };
  return proposalResult(content, assessment, head, {
    twins: duplicates.length ? duplicates.map(duplicateNotice) : undefined,
    twin_note: duplicates.length
      ? "The same create was sent before. Confirming may make a second one, so tell the person."
      : undefined,
    confirm_token: token,
    expires_in_seconds: LIFETIME_SECONDS,
    request_sha256: content.requestSha256,
    spec_sha256: content.specSha256,
    token_scope: "Single use, and only for this client's session or sign-in.",
    next_step: `Nothing has changed yet. ${assessment.risk === "none" ? "Call" : "Tell the person the impact. To go ahead, call"} fabric_confirm_change with confirm_token, and a person will be asked to approve.`,
  });
}
