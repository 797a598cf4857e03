import type { Alteration } from "../../change/alteration.ts";
import type { Compiled } from "../../change/change-type.ts";
import { checkFailed } from "../../change/fields.ts";
import { changesAny, patched } from "../../change/patch.ts";
import { type ChangeDetails, combineDetails, detailsOf, settledUnder } from "../../change/subject.ts";
import type { BodyOf } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import type { Estate } from "../../query/estate.ts";
import { samePrefix } from "../../util/prefixes.ts";
import { RULE_FIELDS } from "./fields.ts";
import { type PolicyRule, ruleOf } from "./model.ts";
import { namesOf, type PolicySubject, policyRefOf, settledPolicy } from "./policy.ts";
import { FILTER, type PolicyKind } from "./search.ts";

/** Refuses new rules that are of the wrong family, or repeat a prefix. */
function checkRules({ view: { family }, words }: PolicySubject, others: PolicyRule[], added: PolicyRule[]) {
  const taken = others.flatMap(({ prefix }) => prefix ?? []);
  for (const { prefix, text } of added) {
    if (prefix?.family !== family) throw checkFailed(`The ${words} is for IPv${family}, and ${text} is not.`);
    if (taken.some((other) => samePrefix(other, prefix)))
      throw checkFailed(`The ${words} would have two rules for ${text}.`);
    taken.push(prefix);
  }
  return { checks: [`Each prefix is IPv${family}, and none is repeated.`] };
}

/** New rules act on every connection that shares the policy. `replaces` is the rule whose place they take. */
function effectOfRules(subject: PolicySubject, rules: PolicyRule[], replaces?: string): ChangeDetails {
  const { connections, view, words } = subject;
  const refs = { connections: connections.map(({ uuid }) => ({ uuid })), policy: policyRefOf(subject) };
  const alters = rules.map(({ text, exact }): Alteration => ({ kind: "rule", ...refs, replaces, prefix: text, exact }));
  const hasHiddenConnections = (view.connectionCount ?? 0) > connections.length;
  if (connections.length === 0 && !hasHiddenConnections)
    return { alters, effects: [`The ${words} is attached to no connection, so no route changes yet.`] };
  const sharers = `every connection that shares the ${words}: ${namesOf(connections) || "Fabric does not list them"}`;
  const why = `The ${words} is also on connections that Fabric counts and does not list.`;
  return {
    // Connections that the project list hides would be changed too, and their project is not known.
    projects: hasHiddenConnections ? [undefined] : [],
    alters: hasHiddenConnections ? [...alters, { kind: "unchecked", service: view.name ?? view.uuid, why }] : alters,
    restsOn: { sharers: connections.map(({ uuid }) => uuid).sort() },
    ...(subject.kind === FILTER
      ? { warnings: [`Prefixes that are held back today can start to pass, at once, on ${sharers}.`] }
      : { effects: [`It takes effect at once on ${sharers}.`] }),
  };
}

/** `call` creates these rules in the policy. */
export async function addRules(
  estate: Estate,
  kind: PolicyKind,
  policyId: string,
  bodies: BodyOf<"createRouteFilterRule">[],
  call: Call,
): Promise<Compiled> {
  const policy = await settledPolicy(estate, kind, policyId);
  const added = bodies.map(ruleOf);
  const target = `${added.length === 1 ? "new rule" : `${added.length} new rules`} in ${policy.words}`;
  const prefixes = added.length === 1 ? added[0]?.text : `${added.length} prefixes`;
  const headline = { action: `Add ${prefixes} to ${kind.resource.noun}`, name: policy.view.name ?? policyId };
  return combineDetails(
    { ...detailsOf(policy), call, target, headline },
    checkRules(policy, policy.rules, added),
    effectOfRules(policy, added),
  );
}

export async function updateRule(
  estate: Estate,
  kind: PolicyKind,
  policyId: string,
  spec: { uuid: string; prefix?: string; prefix_match?: string },
) {
  const reading = settledPolicy(estate, kind, policyId);
  const rule = await settledUnder(estate, reading, "rule", kind.getRule(policyId, spec.uuid), ruleOf);
  const update = patched(rule, kind.patchRule, RULE_FIELDS, spec);
  if (!changesAny(update, "prefix", "prefix_match")) return update;
  const policy = await reading;
  const others = policy.rules.filter(({ uuid }) => uuid !== rule.view.uuid);
  const { prefix = rule.view.text, prefix_match: match = rule.view.exact ? "exact" : "orlonger" } = spec;
  const updated = ruleOf({ prefix, prefixMatch: match });
  return combineDetails(
    update,
    checkRules(policy, others, [updated]),
    effectOfRules(policy, [updated], rule.view.uuid),
  );
}
