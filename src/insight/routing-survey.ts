// One prefix across every router, or across those that lead to one provider.

import { counted } from "../network/comparison.ts";
import { endsOf, routerUuidOf } from "../network/links.ts";
import { matchIn } from "../network/routes.ts";
import { distinct } from "../query/resource.ts";
import type { Connection } from "../resources/connections/model.ts";
import { ROUTERS } from "../resources/routers/search.ts";
import { cloudOfProfile } from "../resources/service-profiles/clouds.ts";
import type { Provider } from "../resources/service-profiles/providers.ts";
import { byUuid, groupBy } from "../util/lists.ts";
import { networkText, type Prefix } from "../util/prefixes.ts";
import { type Named, namesOf, sample } from "./findings.ts";
import { takeInventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import { rowNamer } from "./projects.ts";
import type { Report } from "./report.ts";
import { routingFindings } from "./routing-findings.ts";
import { announces, hasRoute, type RouterRouting, RoutingReader, verdictOf } from "./routing-reads.ts";

const MOST_ROUTERS = 8;
const MOST_NAMES = 10;

const namesIfAny = (items: Named[], most = MOST_NAMES) => (items.length ? namesOf(items, most) : undefined);

const leadsTo = ({ profiles, cloud }: Provider, connection: Connection) =>
  endsOf(connection)
    .filter(({ kind }) => kind === "profile")
    .some(
      (end) => profiles.some(({ uuid }) => uuid === end.uuid) || (cloud && cloudOfProfile(end.name ?? "") === cloud),
    );

/** Every router's own table, and then the connections of the routers concerned: first of those that have the prefix. */
async function readSurvey(job: Job, target: Prefix, provider: Provider | undefined) {
  const { scoped } = await takeInventory(job, {}, { lists: ["routers"] });
  const links = provider ? scoped.connections.filter((connection) => leadsTo(provider, connection)) : [];
  const members = groupBy(scoped.connections, (connection) => routerUuidOf(connection) ?? "");
  const routerIds = distinct(...scoped.connections.map(routerUuidOf));
  const concernedIds = provider ? distinct(...links.map(routerUuidOf)) : routerIds;
  const reader = new RoutingReader(job, target);
  const listed = byUuid(scoped.routers);

  async function readRouter(uuid: string) {
    const router = listed.get(uuid) ?? (await job.attempt("routers", job.estate.get(ROUTERS, uuid), { uuid }));
    if (!router) return [];
    const [table, routeLimit] = await Promise.all([reader.table("active", router), reader.routeLimit(router)]);
    return [{ target, router, table, routeLimit }];
  }
  const wanted = concernedIds.length ? routerIds.map((uuid) => [uuid, uuid] as const) : [];
  const routers = (await job.sweep(wanted, readRouter, "tables")).flat();
  const holders = routers.filter(({ table }) => hasRoute(table, target));
  const concerned = [...new Set([...holders, ...routers])].filter(({ router }) => concernedIds.includes(router.uuid));

  const units = concerned.flatMap(({ router, table }) =>
    (members.get(router.uuid) ?? []).map((connection) => [connection.uuid, { connection, table }] as const),
  );
  const peers = await job.sweep(units, ({ connection, table }) => {
    const isNamed = links.includes(connection);
    const isHere = hasRoute(table, target);
    const isAsked = isHere && (isNamed || !provider);
    // Where the prefix is missed, a peer that is down can be its origin, unless it was last seen with other routes alone.
    const isMissed = !isHere && (provider !== undefined || holders.length === 0);
    const needsSessions = isAsked || (isMissed && "if_silent");
    return reader.peer(connection, table, { isAsked, isNamed: isAsked && isNamed, needsSessions });
  });
  const byRouter = groupBy(peers, ({ connection }) => routerUuidOf(connection) ?? "");
  return {
    routings: concerned.map((one): RouterRouting => ({ ...one, peers: byRouter.get(one.router.uuid) ?? [] })),
    elsewhere: holders.filter((one) => !concerned.includes(one)).map(({ router }) => router),
    links,
    hasEveryRouter: job.isWhole && concerned.length === concernedIds.length,
  };
}

interface Outcome {
  received: boolean | "unknown";
  installed: boolean | "unknown";
  advertised: boolean | "unknown";
}

function whyNot({ received, installed, advertised }: Outcome, routers: string): string {
  if (installed === true)
    return advertised === false ? "It is installed, and advertised to no peer. See the findings." : "It is installed.";
  if (installed === "unknown") return `It is in none of the tables that have been read, of ${routers}.`;
  if (received === true) return "It is received, and not installed. See the findings.";
  if (received === "unknown") return `It is not installed on ${routers}. Some received routes are unread.`;
  return `No peer announces it to ${routers}. Check the origin's export policy.`;
}

export async function surveyRoute(job: Job, target: Prefix, provider?: Provider): Promise<Report> {
  const { routings, elsewhere, links, hasEveryRouter } = await readSurvey(job, target, provider);
  const peers = routings.flatMap((routing) => routing.peers);
  const tables = routings.map(({ table }) => table);
  const asked = peers.filter(({ isAsked }) => isAsked);
  const outcome: Outcome = {
    received: verdictOf(
      peers.map(({ received }) => received),
      target,
      hasEveryRouter,
    ),
    installed: verdictOf(tables, target, hasEveryRouter),
    advertised: verdictOf(
      asked.map(({ advertised }) => advertised),
      target,
      hasEveryRouter && !tables.includes(undefined),
    ),
  };
  const holders = routings.filter(({ table }) => hasRoute(table, target));
  const sentTo = asked.filter(({ advertised }) => hasRoute(advertised, target));
  const routed = links.filter(routerUuidOf);

  function verdict(): string {
    const atLeast = hasEveryRouter && asked.every(({ advertised }) => advertised) ? "" : "at least ";
    if (hasEveryRouter && routings.length === 0)
      return `No live connection ${provider ? `to ${provider.name} ` : ""}is on a Cloud Router, so Fabric sees no routes.`;
    if (!provider) {
      if (outcome.advertised !== true) return whyNot(outcome, "any router");
      return `It is installed on ${atLeast}${counted(holders.length, "router")}, and advertised on ${atLeast}${counted(sentTo.length, "connection")}.`;
    }
    if (outcome.advertised === true)
      return `${provider.name} is sent it on ${atLeast}${sentTo.length} of its ${counted(routed.length, "router connection")}.`;
    const lead = outcome.advertised
      ? `Whether ${provider.name} is sent it is unknown.`
      : `${provider.name} is not sent it.`;
    if (outcome.installed === true) return `${lead} It is installed on a router that leads there. See the findings.`;
    const away = `It is installed on ${namesIfAny(elsewhere, 3)?.join(", ")}, with no connection to ${provider.name}.`;
    // The origin does announce it, so its export policy is not the place to look.
    if (elsewhere.length && outcome.received === false)
      return `${lead} ${away} No router that leads there is sent it. Connect the two, or announce it to one that does.`;
    return [
      lead,
      whyNot(outcome, `any router that leads to ${provider.name}`),
      ...(elsewhere.length ? [away] : []),
    ].join(" ");
  }

  const rowOf = await rowNamer(job);
  const routerShown = ({ router, table, peers: own }: RouterRouting) => {
    const those = (passes: (peer: (typeof own)[number]) => boolean) =>
      namesIfAny(own.filter(passes).map(({ connection }) => connection));
    return {
      ...rowOf(router),
      installed: table ? (matchIn(table, target).route?.text ?? null) : "unreadable",
      received_from: those((peer) => announces(peer, target)),
      advertised_to: those((peer) => sentTo.includes(peer)),
      not_advertised_to: those(
        (peer) => peer.advertised !== undefined && !sentTo.includes(peer) && !announces(peer, target),
      ),
    };
  };
  const knowing = routings.filter((one) => holders.includes(one) || one.peers.some((peer) => announces(peer, target)));
  const lacking = routings.filter((one) => one.table && !knowing.includes(one));
  const head = {
    verdict: verdict(),
    prefix: networkText(target),
    provider: provider?.name,
    ...outcome,
    routers_checked: routings.length,
    routers: sample(knowing.map(routerShown), MOST_ROUTERS),
    routers_without_it: provider && namesIfAny(lacking.map(({ router }) => router)),
    installed_elsewhere: namesIfAny(elsewhere),
  };
  if (links.length > routed.length)
    job.note(
      `Fabric sees no routes on the ${counted(links.length - routed.length, "connection")} to ${provider?.name} from ports or devices.`,
    );
  // Once the origin is known, a silent peer on some other router is beside the point.
  const relevant = !provider && knowing.length ? knowing : routings;
  // The verdict says once that the prefix is absent, in place of a finding for each router.
  const findings = relevant.flatMap((routing) => routingFindings(routing, job.isWhole));
  return job.report(
    head,
    findings.filter(({ kind }) => kind !== "not_received"),
  );
}
