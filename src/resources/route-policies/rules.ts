import type { Compiled } from "../../change/change-type.ts";
import { checkFailed } from "../../change/fields.ts";
import { changesAny, patched } from "../../change/patch.ts";
import { type ChangeDetails, combineDetails, detailsOf, named, settledUnder } from "../../change/subject.ts";
import type { BodyOf } from "../../fabric/call.ts";
import type { Call } from "../../fabric/catalogue.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { samePrefix } from "../../util/prefixes.ts";
import { RULE_FIELDS } from "./fields.ts";
import { type PolicyRule, policyAttachmentOf, ruleOf } from "./model.ts";
import { namesOf, type PolicySubject, previewFor, settledPolicy } from "./policy.ts";
import type { PolicyKind } from "./search.ts";

const MOST_PREVIEWED = 10;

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

/** What new rules do to every connection that shares the policy. */
async function effectOfRules(estate: Estate, subject: PolicySubject, after: PolicyRule[]): Promise<ChangeDetails> {
  const { kind, connections, view: policy, rules: before, words } = subject;
  const hasHiddenConnections = (policy.connectionCount ?? 0) > connections.length;
  // Connections that the project list hides would be changed too, and their project is not known.
  const projects = hasHiddenConnections ? [undefined] : [];
  if (connections.length === 0 && !hasHiddenConnections)
    return { effects: [`The ${words} is attached to no connection, so no route changes yet.`] };
  const previews = connections.slice(0, MOST_PREVIEWED).map(async (each) => {
    const connection = { uuid: each.uuid, words: named("connection", each) };
    const attachment = await ifReadable(estate.read(kind.getAttachment(policy.uuid, connection.uuid)));
    if (!attachment) return { warnings: [`How it is attached to ${connection.words} could not be read.`] };
    const inbound = policyAttachmentOf(attachment).direction === "INBOUND";
    return previewFor(kind)(estate, { connection, policy, inbound, before, after });
  });
  const warnings = [
    `It takes effect at once on every connection that shares the ${words}: ${namesOf(connections) || "Fabric does not list them"}.`,
    ...(connections.length > MOST_PREVIEWED
      ? [`Only the first ${MOST_PREVIEWED} of those connections are previewed.`]
      : []),
  ];
  return combineDetails<ChangeDetails>({ projects, warnings }, ...(await Promise.all(previews)));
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
  return combineDetails(
    { ...detailsOf(policy), call, target },
    checkRules(policy, policy.rules, added),
    await effectOfRules(estate, policy, [...policy.rules, ...added]),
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
  const updated = { ...ruleOf({ prefix, prefixMatch: match }), permits: rule.view.permits };
  return combineDetails(
    { ...update, restsOn: { sharers: policy.connections.length } },
    checkRules(policy, others, [updated]),
    await effectOfRules(estate, policy, [...others, updated]),
  );
}
