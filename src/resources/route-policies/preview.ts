import type { Explanation } from "../../change/change-type.ts";
import { listed } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { contains, type Family, networkText, type Prefix, samePrefix } from "../../util/prefixes.ts";
import { routerEnd } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { type Route, snapshotTimeOf } from "../routes/model.ts";
import { routesOf } from "../routes/search.ts";
import { decide, type PolicyRule, type RoutePolicy } from "./model.ts";

/** A change to the rules that act on one connection. No rules at all means that the policy is not attached. */
export interface PolicyEffect {
  connection: { uuid: string; words: string };
  policy: RoutePolicy;
  inbound: boolean;
  before?: PolicyRule[];
  after?: PolicyRule[];
}

type Judge = (routes: Prefix[], effect: PolicyEffect) => { outcome: string; warnings?: string[] };

const texts = (routes: Prefix[]) => listed(routes.map(networkText));

function prefixesIn(routes: Route[], family: Family): Prefix[] {
  const byText = new Map(routes.map(({ text, prefix }) => [text, prefix]));
  return [...byText.values()].filter((prefix) => prefix.family === family);
}

/** The advertised table is already filtered, so what a wider filter would leak is only in the router's own table. */
async function heldBack(estate: Estate, { connection, policy, inbound, before }: PolicyEffect): Promise<Route[]> {
  if (inbound || !before) return [];
  const routerId = routerEnd(await estate.get(CONNECTIONS, connection.uuid))?.uuid ?? "";
  const filter = { ...policy, rules: before };
  // A route is not sent back to the peer that it came from.
  const isOffered = (route: Route) => route.isFromBgp && route.connectionUuid !== connection.uuid.toLowerCase();
  const table = await routesOf(estate, "active", routerId);
  return table.filter((route) => isOffered(route) && !decide(filter, route.prefix).permitted);
}

/** Judges the routes that Fabric last saw on the connection. Counts move, so they stay out of the warnings. */
function previewBy(judge: Judge, unlisted?: typeof heldBack) {
  return async (estate: Estate, effect: PolicyEffect): Promise<Explanation> => {
    const { connection, policy, inbound } = effect;
    const name = inbound ? "received" : "advertised";
    const table = `IPv${policy.family} prefixes ${name} on ${connection.words}`;
    const listing = routesOf(estate, name, connection.uuid);
    const rows = (await ifReadable(Promise.all([listing, unlisted?.(estate, effect) ?? []])))?.flat();
    if (!rows) return { warnings: [`The ${table} could not be read, so the effect on them is unknown.`] };
    const routes = prefixesIn(rows, policy.family);
    if (routes.length === 0)
      return {
        warnings: [`Fabric's snapshot shows no ${table}. If it is stale, the effect on live routes is unknown.`],
      };

    const taken = snapshotTimeOf(rows);
    const { outcome, warnings } = judge(routes, effect);
    const age = taken ? `of ${new Date(taken).toISOString()}` : "of unknown age";
    return { effects: [`Of the ${table} (a snapshot ${age}): ${outcome}.`], warnings };
  };
}

export const filterPreview = previewBy((routes, { connection, policy, inbound, before, after }) => {
  const passes = (rules: PolicyRule[] | undefined) => {
    const filter = rules && { ...policy, rules };
    return (route: Prefix) => !filter || decide(filter, route).permitted;
  };
  const [passed, willPass] = [passes(before), passes(after)];
  const kept = routes.filter((route) => passed(route) && willPass(route));
  const dropped = routes.filter((route) => passed(route) && !willPass(route));
  const admitted = routes.filter((route) => !passed(route) && willPass(route));
  const counted = (some: Prefix[], what: string) => `${some.length} ${what}${some.length ? ` (${texts(some)})` : ""}`;
  const outcome = [
    `${kept.length} kept`,
    counted(dropped, "dropped"),
    ...(admitted.length ? [counted(admitted, "newly let through")] : []),
  ];
  return {
    outcome: outcome.join(", "),
    warnings: [
      ...(dropped.length
        ? [`Prefixes that pass on ${connection.words} today will be dropped, and their traffic with them.`]
        : []),
      ...(admitted.length && !inbound
        ? [`Prefixes that are held back from ${connection.words} today will be advertised to it.`]
        : []),
    ],
  };
}, heldBack);

export const aggregationPreview = previewBy((routes, { before = [], after = [] }) => {
  const prefixesOf = (rules: PolicyRule[]) => rules.flatMap(({ prefix }) => prefix ?? []);
  const [were, aggregates] = [prefixesOf(before), prefixesOf(after)];
  const isAmong = (prefixes: Prefix[], route: Prefix) => prefixes.some((prefix) => samePrefix(prefix, route));
  const folded = routes.filter(
    (route) => !isAmong(aggregates, route) && aggregates.some((outer) => contains(outer, route)),
  );
  const withdrawn = routes.filter((route) => isAmong(were, route) && !isAmong(aggregates, route));
  const undone = withdrawn.length ? `; the aggregates ${texts(withdrawn)} are withdrawn` : "";
  return { outcome: `${folded.length} replaced by an aggregate${folded.length ? ` (${texts(folded)})` : ""}${undone}` };
});
