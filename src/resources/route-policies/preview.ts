import type { Explanation } from "../../change/change-type.ts";
import { listed } from "../../change/subject.ts";
import { ifReadable } from "../../fabric/client/errors.ts";
import type { Estate } from "../../query/estate.ts";
import { changeLogOf } from "../../query/item.ts";
import { type JsonRecord, textAt } from "../../util/json.ts";
import { contains, type Family, networkText, type Prefix, parsePrefix, samePrefix } from "../../util/prefixes.ts";
import { routerEnd } from "../connections/model.ts";
import { CONNECTIONS } from "../connections/search.ts";
import { decide, type RouteFilter, routeFilterOf } from "./model.ts";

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

function prefixesIn(rows: JsonRecord[], family: Family): Prefix[] {
  return [...new Set(rows.map((row) => textAt(row, "prefix") ?? ""))]
    .flatMap((text) => parsePrefix(text) ?? [])
    .filter((route) => route.family === family);
}

/** The advertised table is already filtered, so what a wider filter would leak is only in the router's own table. */
async function heldBack(estate: Estate, { connection, policy, inbound, before }: PolicyEffect): Promise<JsonRecord[]> {
  if (inbound || !before) return [];
  const routerId = routerEnd(await estate.get(CONNECTIONS, connection.uuid))?.uuid ?? "";
  const filter = routeFilterOf(policy, before);
  return estate.scan({ operation: "searchCloudRouterRoutes", path: { routerId }, body: {} }, (row) => {
    const route = parsePrefix(textAt(row, "prefix") ?? "");
    // A route is not sent back to the peer that it came from.
    const isOffered =
      textAt(row, "connection", "uuid") !== connection.uuid.toLowerCase() && /BGP/.test(textAt(row, "type") ?? "BGP");
    return route && isOffered && !decide(filter, route).permitted ? row : undefined;
  });
}

/** Judges the routes that Fabric last saw on the connection. Counts move, so they stay out of the warnings. */
function previewBy(judge: Judge, unlisted?: typeof heldBack) {
  return async (estate: Estate, effect: PolicyEffect): Promise<Explanation> => {
    const { connection, family, inbound } = effect;
    const operation = inbound ? "searchConnectionReceivedRoutes" : "searchConnectionAdvertisedRoutes";
    const table = `IPv${family} prefixes ${inbound ? "received" : "advertised"} on ${connection.words}`;
    const listing = estate.scan({ operation, path: { connectionId: connection.uuid }, body: {} }, (row) => row);
    const rows = (await ifReadable(Promise.all([listing, unlisted?.(estate, effect) ?? []])))?.flat();
    if (!rows) return { warnings: [`The ${table} could not be read, so the effect on them is unknown.`] };
    const routes = prefixesIn(rows, family);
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

export const filterPreview = previewBy((routes, { connection, policy, inbound, before, after }) => {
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
