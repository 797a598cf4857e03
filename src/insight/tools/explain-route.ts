import { spanText } from "../../network/orders.ts";
import { matchIn } from "../../network/routes.ts";
import { badArgument } from "../../query/columns.ts";
import { refreshTimesOf } from "../../resources/probes/model.ts";
import { type Route, type RouteTableName, snapshotTimeOf } from "../../resources/routes/model.ts";
import { cloudCalled, findProvider } from "../../resources/service-profiles/providers.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { networkText, parsePrefix } from "../../util/prefixes.ts";
import { type Named, sample } from "../findings.ts";
import { defineInsight, text } from "../insight-tool.ts";
import { takeInventory } from "../inventory.ts";
import type { Job } from "../job.ts";
import { rowNamer } from "../projects.ts";
import { routingFindings } from "../routing-findings.ts";
import { announces, type RouterRouting, readRouting, verdictOf } from "../routing-reads.ts";
import { surveyRoute } from "../routing-survey.ts";

const MOST_PEERS = 30;

async function explainAtRouter(job: Job, routing: RouterRouting) {
  const { target, router, table, refreshes = [], peers } = routing;
  const rowOf = await rowNamer(job);
  const matchShown = (name: RouteTableName, owner: Named, routes: Route[] | undefined) => {
    if (!routes) return "unreadable";
    const takenAt = snapshotTimeOf(routes, refreshTimesOf(refreshes, name, owner.uuid));
    const { route, moreSpecifics } = matchIn(routes, target);
    return {
      match: route?.text ?? null,
      next_hop: route?.nextHop,
      as_path: route?.asPath.join(" ") || undefined,
      more_specifics: moreSpecifics || undefined,
      table_age: takenAt ? spanText(job.now - takenAt) : "unknown",
    };
  };
  const origins = peers.filter((peer) => announces(peer, target));
  const recipients = peers.filter(({ isAsked }) => isAsked);
  const connections = [...new Set([...origins, ...recipients])].map(({ connection, ...peer }) => ({
    ...rowOf(connection),
    bgp: peer.bgp,
    received: matchShown("received", connection, peer.received),
    advertised: peer.isAsked ? matchShown("advertised", connection, peer.advertised) : undefined,
  }));
  const receivedTables = peers.map(({ received }) => received);
  const advertisedTables = recipients.map(({ advertised }) => advertised);
  const head = {
    prefix: networkText(target),
    received: verdictOf(receivedTables, target, job.isWhole),
    installed: verdictOf([table], target),
    advertised: verdictOf(advertisedTables, target, peers.some(({ isNamed }) => isNamed) || job.isWhole),
    router: {
      ...rowOf(router),
      package: router.packageCode,
      routes: table?.length,
      route_cap: routing.routeLimit,
      installed: matchShown("active", router, table),
    },
    connections_checked: peers.length,
    connections: sample(connections, MOST_PEERS),
  };
  return job.report(head, routingFindings(routing, job.isWhole));
}

export default defineInsight({
  name: "fabric_explain_route",
  title: "Explain a route",
  description:
    "Why a peer can't reach a prefix: whether it is received, installed and advertised, and which rule stops it.",
  input: {
    prefix: text,
    resource: text.optional().describe("The connection, router or provider that should get it. Default: every router"),
  },
  isAboutOne: ({ resource }) => resource !== undefined && !cloudCalled(resource),
  async run(job, { prefix, resource }) {
    const target = parsePrefix(prefix);
    if (!target)
      throw badArgument(`${quoted(prefix)} is not an address or a prefix such as 10.20.0.0/16 or 2001:db8::/48.`);
    job.note("The tables are snapshots, which refresh_routes renews. The peer's own table is not visible.");
    if (resource === undefined) return surveyRoute(job, target);
    // One of the account's own resources can be called "azure" too, and then that is the one meant.
    const inventory = await takeInventory(job, { resource }, { lists: ["routers"] }).catch((error) => {
      if (!(error instanceof Failure && error.code === "not_found" && cloudCalled(resource))) throw error;
    });
    const focus = inventory?.scope.resource;
    if (inventory && focus?.kind !== "profile")
      return explainAtRouter(job, await readRouting(job, inventory, resource, target));
    return surveyRoute(job, target, await findProvider(job.estate, focus?.uuid ?? resource));
  },
});
