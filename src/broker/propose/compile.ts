import { isDeepStrictEqual } from "node:util";
import { accessTo, type ChangeType, type Compiled } from "../../change/change-type.ts";
import { type Call, toWire } from "../../fabric/catalogue.ts";
import type { Account } from "../../fabric/client/account.ts";
import { Writer } from "../../fabric/client/writer.ts";
import { type Access, allows, refusal } from "../../policy/access.ts";
import { assertAllowed } from "../../policy/allowed-writes.ts";
import { checkCost, checkProjects, checkTerm, type GuardRails } from "../../policy/guard-rails.ts";
import { sumOf } from "../../pricing/price.ts";
import { openEstate } from "../../resources/index.ts";
import { type Sources, sourcesFor } from "../../resources/sources.ts";
import { Failure } from "../../util/failure.ts";
import { type JsonRecord, setAt } from "../../util/json.ts";
import { pathText } from "../../util/paths.ts";
import { leavesOf } from "../../util/walk-json.ts";
import type { Step } from "./proposal.ts";
import { maskedFor } from "./shown.ts";

export interface CompileSetting extends Sources {
  account: Account;
  access: Access;
  rails: GuardRails;
  now: number;
  signal: AbortSignal;
}

/** A change type gets the writer's one method that reads, and none that writes. */
export const freshSources = (account: Account, signal: AbortSignal) => sourcesFor(account, new Writer(account), signal);

export type CompiledStep = { step: Step; compiled: Compiled };

/** As it will be after a trip through the store, with nothing `undefined` in it. */
const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Only where Fabric takes a token: in a name or a webhook's address, a handle must stay a handle. */
async function withTokenUuids(call: Call, { account, signal }: CompileSetting): Promise<Call> {
  for (const [path, value] of [...leavesOf(call)]) {
    if (/^path\.serviceTokenId$|\.serviceToken\.uuid$/.test(pathText(path)))
      setAt(call, path, await account.reader.withTokenUuids(value, signal));
  }
  return call;
}

/** Turns a checked spec into a write that policy allows. It runs at the proposal, and again just before sending. */
export async function compileStep(type: ChangeType, spec: JsonRecord, setting: CompileSetting): Promise<CompiledStep> {
  const { account, access, rails, now, signal, reader, readRaw } = setting;
  const estate = openEstate(reader, { projects: rails.projects, signal, now: () => account.now() });
  const compiled = await type.compile(spec, { estate, readRaw, now });
  const { target, headline, before, after, inWords, restsOn, level, termMonths } = compiled;
  const { effects = [], warnings = [], checks = [], kept = [] } = compiled;

  const call = await withTokenUuids(plain(compiled.call), setting);
  assertAllowed(call);
  toWire(call);
  if (!allows(access, accessTo(type, level))) throw refusal(access, `This ${type.name}`, accessTo(type, level));
  checkProjects(rails, compiled.projects);
  checkTerm(rails, termMonths);
  // The look-ups are what checks the project of each asset that the change uses.
  if (rails.projects) await compiled.explain?.();

  const { name: changeType, resource, kind } = type;
  const shown = { target, headline, effects, warnings, checks, before, after, inWords };
  const projects = compiled.projects.filter((project) => project !== undefined);
  const step = plain({ changeType, resource, kind, spec, projects, call, kept, ...shown, restsOn, level, termMonths });
  if (step.before && isDeepStrictEqual(step.before, step.after)) {
    throw new Failure("no_change", `The ${target} is already as this change would leave it.`, {
      next: "Nothing needs doing.",
      details: { before: maskedFor(step, step.before) },
    });
  }
  return { step, compiled };
}

/** The cost limit holds for each step, and for what they add together. A saving offsets nothing: a plan can stop short of it. */
export function checkCosts(rails: GuardRails, steps: Step[]): void {
  const prices = steps.flatMap((step) => step.price ?? []);
  for (const price of prices)
    checkCost(rails, price.priced ? { monthly: price.monthly_recurring, currency: price.currency } : price.note);
  const added = sumOf(prices.map((price) => (price.priced ? Math.max(0, price.monthly_recurring) : 0)));
  if (rails.maxMonthlyCost) checkCost(rails, { monthly: added, currency: rails.maxMonthlyCost.currency });
}
