import { attached, detached } from "../../change/attachment.ts";
import type { FieldMapOf } from "../../change/field-map.ts";
import { checkFailed } from "../../change/fields.ts";
import { type ChangeDetails, combineDetails, listed, requireSettled, settled } from "../../change/subject.ts";
import type { BodyOf } from "../../fabric/call.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { byUuid } from "../../util/lists.ts";
import { networkText } from "../../util/prefixes.ts";
import { refOf } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { protocolOfType, requireRouter } from "../routing-protocols/checks.ts";
import type { RoutingProtocol } from "../routing-protocols/model.ts";
import { protocolsOf } from "../routing-protocols/search.ts";
import { namesOf, type PolicySubject, policyRefOf, settledPolicy } from "./policy.ts";
import { attachmentsOn, FILTER, type PolicyKind } from "./search.ts";

const DIRECTION: FieldMapOf<BodyOf<"attachConnectionRouteFilter">> = { direction: "/direction" };

async function readAttachment(estate: Estate, kind: PolicyKind, policyId: string, connectionId: string) {
  const [policy, connection, attachments] = await Promise.all([
    settledPolicy(estate, kind, policyId),
    settled(estate, CONNECTIONS, connectionId),
    attachmentsOn(estate, kind, connectionId),
  ]);
  requireRouter(connection);
  const current = attachments.find(({ uuid }) => uuid.toLowerCase() === policyId.toLowerCase());
  // A connection that an earlier step of a plan attaches it to is listed by its id alone.
  const sharers = await Promise.all(
    [...byUuid(policy.connections).values()]
      .filter(({ uuid }) => uuid !== connection.view.uuid)
      .map(async (each) => (each.name ? each : ((await ifReadable(estate.get(CONNECTIONS, each.uuid))) ?? each))),
  );
  // What an earlier step of a plan attaches has no type on its record yet, so its family is read from the policy.
  const others = await Promise.all(
    attachments
      .filter((each) => each !== current)
      .map(async (each) =>
        each.type ? each : { ...each, family: (await estate.get(kind.resource, each.uuid)).family },
      ),
  );
  return {
    policy,
    current,
    /** Whether another policy acts on the same routes in this direction. */
    hasRival: (direction?: string) =>
      others.some((other) => other.direction === direction && other.family === policy.view.family),
    attachment: { thing: policy, holder: connection, row: current?.row },
    refs: { connection: refOf(connection.view), policy: policyRefOf(policy) },
    sharing: sharers.length ? `It is shared with ${namesOf(sharers)}.` : "No other connection shares it.",
  };
}

function checkFamily({ view: { family }, words }: PolicySubject, protocols: RoutingProtocol[]): ChangeDetails {
  const bgp = protocolOfType(protocols, "BGP");
  if (!bgp) return { effects: ["The connection has no BGP yet, so this waits until it has."] };
  if (!bgp.sessions.some((session) => session.family === family))
    throw checkFailed(`The ${words} is for IPv${family}, and the connection has no IPv${family} BGP session.`);
  return { checks: [`The connection has an IPv${family} BGP session.`] };
}

/** What the rules do, in a form that is the same whatever their order, names and spelling. */
function fingerprintOf({ rules }: PolicySubject): string[] {
  return rules
    .flatMap(({ prefix, exact, permits }) => (prefix ? `${networkText(prefix)} ${exact} ${permits}` : []))
    .sort();
}

function rulesInWords({ kind, rules, view: { family } }: PolicySubject, inbound: boolean): string {
  const prefixes = rules.map(
    ({ text, exact, permits }) =>
      `${text}${kind === FILTER && !exact ? " or longer" : ""}${permits ? "" : " (denied)"}`,
  );
  const way = inbound ? "accepts from the peer" : "advertises to the peer";
  if (kind !== FILTER)
    return `The router advertises these in place of the prefixes inside them: ${listed(prefixes.sort()) || "none yet"}.`;
  return rules.length
    ? `The IPv${family} routes that the router ${way} are held to these rules: ${listed(prefixes.sort())}.`
    : `The filter has no rules, so every IPv${family} route that the router ${way} is dropped.`;
}

/** Only a filter has a direction. */
export async function attachPolicy(
  estate: Estate,
  kind: PolicyKind,
  policyId: string,
  connectionId: string,
  direction?: string,
) {
  const [{ policy, current, hasRival, attachment, refs, sharing }, protocols] = await Promise.all([
    readAttachment(estate, kind, policyId, connectionId),
    protocolsOf(estate, connectionId),
  ]);
  for (const rule of policy.rules)
    requireSettled({ ...policy, view: rule, words: `rule for ${rule.text} of ${policy.words}` });
  const { path } = kind.getAttachment(policyId, connectionId);
  const isFilter = kind === FILTER;
  const inbound = direction === "INBOUND";
  const dropsAll = isFilter && policy.rules.length === 0;
  const warnings = [
    ...(dropsAll ? [rulesInWords(policy, inbound)] : []),
    ...(hasRival(direction)
      ? [`Another ${kind.resource.noun} already acts on these routes. A route is taken to pass if either lets it.`]
      : []),
    ...(current && isFilter ? ["It stops filtering the other direction, so routes can leak there."] : []),
  ];
  return combineDetails(
    attached(
      attachment,
      { operation: kind.attach, path },
      isFilter ? { map: DIRECTION, spec: { direction } } : undefined,
    ),
    { restsOn: { rules: fingerprintOf(policy) } },
    checkFamily(policy, protocols),
    { warnings, alters: [{ kind: "attach", ...refs, direction }] },
    {
      effects: [
        ...(dropsAll ? [] : [rulesInWords(policy, inbound)]),
        sharing,
        current?.direction
          ? `To undo it, attach it ${current.direction} again. Detaching it would leave both directions without it.`
          : `To undo it, propose ${kind.name}_detach.`,
      ],
    },
  );
}

export async function detachPolicy(estate: Estate, kind: PolicyKind, policyId: string, connectionId: string) {
  const found = await readAttachment(estate, kind, policyId, connectionId);
  const { current, hasRival, attachment, refs, sharing } = found;
  const staysFiltered = kind === FILTER && hasRival(current?.direction);
  const inbound = current?.direction === "INBOUND";
  const warning =
    kind === FILTER
      ? `Every route that the filter holds back is ${inbound ? "accepted" : "advertised"}, so routes can leak.`
      : "The longer prefixes are advertised again, which can pass the peer's prefix limit.";
  return combineDetails(detached(attachment, kind.detach(policyId, connectionId), kind === FILTER ? DIRECTION : {}), {
    effects: [
      sharing,
      ...(staysFiltered ? ["Another route filter stays on these routes, and alone decides what passes."] : []),
    ],
    warnings: staysFiltered ? [] : [warning],
    alters: [{ kind: "detach", ...refs }],
  });
}
