import * as z from "zod";
import { attached, detached, isAttached, rowFor } from "../../change/attachment.ts";
import { type ChangeType, defineChange } from "../../change/change-type.ts";
import * as field from "../../change/fields.ts";
import { type ChangeDetails, listed, ready, settled, together } from "../../change/subject.ts";
import type { Estate } from "../../query/estate.ts";
import { itemOf } from "../../query/item.ts";
import { at, type JsonRecord, textAt } from "../../util/json.ts";
import { networkText } from "../../util/prefixes.ts";
import { interruption, protocolsOf } from "../connections/interruption.ts";
import { connectionOf } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { protocolOfType, routerUuidOf } from "../routing-protocols/checks.ts";
import { routeFilterOf } from "./model.ts";
import { attachmentsOn, FILTER, familyOfPolicy, namesOf, type Policy, type PolicyKind, policyOf } from "./policy.ts";
import { policyField, policyIdIn } from "./rule-changes.ts";

async function standing(estate: Estate, kind: PolicyKind, spec: { connection_uuid: string }) {
  const connectionId = spec.connection_uuid;
  const [thing, holder, rows] = await Promise.all([
    policyOf(estate, kind, policyIdIn(kind, spec)),
    settled(estate, CONNECTIONS, connectionId),
    attachmentsOn(estate, kind, connectionId),
  ]);
  routerUuidOf(holder);
  const sharers = thing.users.filter((user) => user.uuid !== textAt(holder.row, "uuid"));
  return {
    thing,
    holder,
    rows,
    row: rowFor(rows, thing.uuid),
    path: { ...thing.read.path, connectionId },
    effect: { connection: { uuid: connectionId, words: holder.words }, policy: thing.row, family: thing.family },
    sharing: {
      effects: [sharers.length ? `It is shared with ${namesOf(sharers)}.` : "No other connection shares it."],
    },
  };
}

function familyMatches({ family, words }: Policy, protocols: JsonRecord[]): ChangeDetails {
  const bgp = protocolOfType(protocols, "BGP");
  if (!bgp) return { effects: ["The connection has no BGP yet, so this waits until it has."] };
  if (!at(bgp, `bgpIpv${family}`))
    throw field.checkFailed(`The ${words} is for IPv${family}, and the connection has no IPv${family} BGP session.`);
  return { checks: [`The connection has an IPv${family} BGP session.`] };
}

function rulesOf({ row, rules }: Policy): string[] {
  return routeFilterOf(row, rules)
    .rules.map(({ prefix, exact, permits }) => `${networkText(prefix)} ${exact} ${permits}`)
    .sort();
}

function rulesInWords({ kind, rules, family }: Policy, inbound: boolean): string {
  const prefixes = rules.map(
    (rule) =>
      `${rule.prefix}${kind === FILTER && rule.prefixMatch !== "exact" ? " or longer" : ""}${rule.action === "DENY" ? " (denied)" : ""}`,
  );
  const way = inbound ? "accepts from the peer" : "advertises to the peer";
  if (kind !== FILTER)
    return `The router advertises these in place of the prefixes inside them: ${listed(prefixes.sort()) || "none yet"}.`;
  return rules.length
    ? `The IPv${family} routes that the router ${way} are held to these rules: ${listed(prefixes.sort())}.`
    : `The filter has no rules, so every IPv${family} route that the router ${way} is dropped.`;
}

export function attachmentChanges(kind: PolicyKind): ChangeType[] {
  const { name, noun, word } = kind;
  const isFilter = kind === FILTER;
  const ids = { connection_uuid: field.id, ...policyField(kind) };
  const example = { connection_uuid: field.exampleId(1), ...policyField(kind, field.exampleId(2)) };
  return [
    defineChange({
      name: `${name}_attach`,
      summary: `Attach a ${noun} to a Cloud Router connection, with a preview of its effect on current routes.`,
      resource: `${name}_attachment`,
      kind: "attach",
      spec: z.strictObject({
        ...ids,
        ...(isFilter && ({ direction: field.choice(["INBOUND", "OUTBOUND"]) } as object)),
      }),
      example: { ...example, ...(isFilter && { direction: "INBOUND" }) },
      notes: isFilter
        ? ["INBOUND holds what the router accepts from the peer, and OUTBOUND what it advertises."]
        : undefined,
      async compile(spec, { estate }) {
        const [now, protocols] = await Promise.all([
          standing(estate, kind, spec),
          protocolsOf(estate, spec.connection_uuid),
        ]);
        const { thing: policy, holder, row, rows, path, effect } = now;
        for (const rule of policy.rules)
          ready({ ...policy, view: itemOf(rule), row: rule, words: `rule for ${rule.prefix} of ${policy.words}` });
        const direction = textAt(spec, "direction");
        const inbound = direction === "INBOUND";
        const settings = isFilter ? { map: { direction: "/direction" }, spec } : undefined;
        const rival = rows.some(
          (other) =>
            other !== row &&
            isAttached(other) &&
            textAt(other, "direction") === direction &&
            familyOfPolicy(other) === policy.family,
        );
        const warnings = [
          rulesInWords(policy, inbound),
          ...(rival ? [`Another ${noun} already acts on these routes. The preview judges this one alone.`] : []),
          ...(row && isFilter ? ["It stops filtering the other direction, so routes can leak there."] : []),
        ];
        return together(
          attached(now, { operation: `attachConnectionRoute${word}`, path }, settings),
          { restsOn: { rules: rulesOf(policy) } },
          familyMatches(policy, protocols),
          { warnings },
          ...(await Promise.all([
            kind.preview(estate, { ...effect, inbound, after: policy.rules }),
            interruption(estate, connectionOf(holder.row), "its routes change"),
          ])),
          now.sharing,
          { effects: [`To undo it, propose ${name}_detach.`] },
        );
      },
    }),
    defineChange({
      name: `${name}_detach`,
      summary: `Take a ${noun} off a connection. The ${noun} itself stays.`,
      resource: `${name}_attachment`,
      kind: "detach",
      spec: z.strictObject(ids),
      example,
      async compile(spec, { estate }) {
        const now = await standing(estate, kind, spec);
        const inbound = textAt(now.row, "direction") === "INBOUND";
        const cause = isFilter
          ? `every route that the filter holds back is ${inbound ? "accepted" : "advertised"}, so routes can leak`
          : "the longer prefixes are advertised again, which can pass the peer's prefix limit";
        return together(
          detached(now, { operation: `detachConnectionRoute${word}`, path: now.path }),
          ...(await Promise.all([
            kind.preview(estate, { ...now.effect, inbound, before: now.thing.rules }),
            interruption(estate, connectionOf(now.holder.row), cause),
          ])),
          now.sharing,
        );
      },
    }),
  ];
}
