import { spanText } from "../../network/orders.ts";
import { matchIn } from "../../network/routes.ts";
import { badArgument } from "../../query/columns.ts";
import { refreshTimesOf } from "../../resources/probes/model.ts";
import { type Route, type RouteTableName, snapshotTimeOf } from "../../resources/routes/model.ts";
import { quoted } from "../../util/escape.ts";
import { networkText, type Prefix, parsePrefix } from "../../util/prefixes.ts";
import { type Named, named, sample } from "../findings.ts";
import { defineInsight, text } from "../insight-tool.ts";
import { routingFindings } from "../routing-findings.ts";
import { announces, readRouting } from "../routing-reads.ts";

const MOST_PEERS = 30;

/** Yes if any table has it, and no only if every one of them was read. */
function verdictOf(tables: (Route[] | undefined)[], target: Prefix, hasEveryTable = true): boolean | "unknown" {
  if (tables.some((table) => table && matchIn(table, target).route)) return true;
  return hasEveryTable && !tables.includes(undefined) ? false : "unknown";
}

export default defineInsight({
  name: "fabric_explain_route",
  title: "Explain a route",
  description: "Whether a prefix is received, installed and advertised, and which rule stops it.",
  input: { prefix: text, resource: text.describe("The connection that should get it, or its router") },
  async run(job, { prefix, resource }) {
    const target = parsePrefix(prefix);
    if (!target)
      throw badArgument(`${quoted(prefix)} is not an address or a prefix such as 10.20.0.0/16 or 2001:db8::/48.`);
    const routing = await readRouting(job, resource, target);
    const { router, table, refreshes = [], peers, asked } = routing;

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
      ...named(connection),
      bgp: peer.bgp,
      received: matchShown("received", connection, peer.received),
      advertised: peer.isAsked ? matchShown("advertised", connection, peer.advertised) : undefined,
    }));
    const receivedTables = peers.map(({ received }) => received);
    const advertisedTables = recipients.map(({ advertised }) => advertised);
    job.note("The tables are snapshots, which refresh_routes renews. The peer's own table is not visible.");
    const head = {
      prefix: networkText(target),
      received: verdictOf(receivedTables, target, job.isWhole),
      installed: verdictOf([table], target),
      advertised: verdictOf(advertisedTables, target, asked !== undefined || job.isWhole),
      router: {
        ...named(router),
        package: router.packageCode,
        routes: table?.length,
        route_cap: routing.routeLimit,
        installed: matchShown("active", router, table),
      },
      connections_checked: peers.length,
      connections: sample(connections, MOST_PEERS),
    };
    return job.report(head, routingFindings(routing, job.isWhole));
  },
});
