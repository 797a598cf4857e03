import { contains, type Family, networkText, type Prefix, parsePrefix, samePrefix } from "../../analysis/prefixes.ts";
import { decide, type RouteFilter, routeFilterOf } from "../../analysis/route-filter.ts";
import type { Estate } from "../../estate/estate.ts";
import { changeLogOf } from "../../estate/item.ts";
import { type JsonRecord, textAt } from "../../text/json.ts";
import type { Explanation } from "../change-type.ts";
import { ifReadable } from "./interruption.ts";
import { listed } from "./subject.ts";

/** A change to the rules that act on one connection. No rules at all means that the policy is not attached. */
export interface PolicyEffect {
  connection: { uuid: string; words: string };
  policy: unknown;
  family: Family;
  inbound: boolean;
  before?: JsonRecord[];
  after?: JsonRecord[];
}

type Judge = (routes: Prefix[], effect: PolicyEffect) => { outcome: string; warnings?: string[] };

const texts = (routes: Prefix[]) => listed(routes.map(networkText));

/** Judges the routes that Fabric last saw on the connection. Counts move, so they stay out of the warnings. */
function previewBy(judge: Judge) {
  return async (estate: Estate, effect: PolicyEffect): Promise<Explanation> => {
    const { connection, family, inbound } = effect;
    const operation = inbound ? "searchConnectionReceivedRoutes" : "searchConnectionAdvertisedRoutes";
    const table = `IPv${family} prefixes ${inbound ? "received" : "advertised"} on ${connection.words}`;
    const rows = await ifReadable(
      estate.scan({ operation, path: { connectionId: connection.uuid }, body: {} }, (row) => row),
    );
    if (!rows) return { warnings: [`The ${table} could not be read, so the effect on them is unknown.`] };
    const routes = [...new Set(rows.map((row) => textAt(row, "prefix") ?? ""))]
      .flatMap((text) => parsePrefix(text) ?? [])
      .filter((route) => route.family === family);
    if (routes.length === 0)
      return {
        warnings: [`Fabric's snapshot shows no ${table}. If it is stale, the effect on live routes is unknown.`],
      };

    const taken = Math.max(...rows.map((row) => Date.parse(changeLogOf(row).updatedAt ?? "") || 0));
    const { outcome, warnings } = judge(routes, effect);
    const age = taken ? `of ${new Date(taken).toISOString()}` : "of unknown age";
    return { effects: [`Of the ${table} (a snapshot ${age}): ${outcome}.`], warnings };
  };
}

export const filterPreview = previewBy((routes, { connection, policy, before, after }) => {
  const passes = (filter: RouteFilter | undefined) => (route: Prefix) => !filter || decide(filter, route).permitted;
  const [passed, willPass] = [
    passes(before && routeFilterOf(policy, before)),
    passes(after && routeFilterOf(policy, after)),
  ];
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
    warnings: dropped.length
      ? [`Prefixes that pass on ${connection.words} today will be dropped, and their traffic with them.`]
      : [],
  };
});

export const aggregationPreview = previewBy((routes, { before = [], after = [] }) => {
  const prefixesOf = (rules: JsonRecord[]) => rules.flatMap((rule) => parsePrefix(textAt(rule, "prefix") ?? "") ?? []);
  const [were, aggregates] = [prefixesOf(before), prefixesOf(after)];
  const isAmong = (prefixes: Prefix[], route: Prefix) => prefixes.some((prefix) => samePrefix(prefix, route));
  const folded = routes.filter(
    (route) => !isAmong(aggregates, route) && aggregates.some((outer) => contains(outer, route)),
  );
  const withdrawn = routes.filter((route) => isAmong(were, route) && !isAmong(aggregates, route));
  const undone = withdrawn.length ? `; the aggregates ${texts(withdrawn)} are withdrawn` : "";
  return { outcome: `${folded.length} replaced by an aggregate${folded.length ? ` (${texts(folded)})` : ""}${undone}` };
});
