import type { GatheredResource, Gatherer } from "../../query/gathered.ts";
import { type Column, distinct } from "../../query/resource.ts";
import { byUuid } from "../../util/lists.ts";
import { attachmentsOnRouter, FILTER } from "../route-policies/search.ts";
import { OWNER_COLUMNS, PLACE_COLUMNS, type RoutingPlace, routedConnections } from "../routers/places.ts";
import type { BgpSession } from "./model.ts";
import { sessionsOf } from "./search.ts";

interface SessionRow extends RoutingPlace {
  session: BgpSession;
  /** Names by direction. Absent if they could not be read. */
  filters?: Record<"INBOUND" | "OUTBOUND", string[]>;
}

const LINK_COLUMNS = {
  ...PLACE_COLUMNS,
  name: PLACE_COLUMNS.connection,
  peer: { namesProvider: true, read: ({ connection }) => connection?.peer },
} satisfies Record<string, Column<RoutingPlace>>;

const state: Column<SessionRow> = { kind: "code", read: ({ session }) => session.state };

const SESSION_COLUMNS = {
  ...LINK_COLUMNS,
  routing_protocol_uuid: { kind: "id", read: ({ session }) => session.protocolUuid },
  family: { kind: "number", read: ({ session }) => session.family },
  state,
  status: state,
  since: { kind: "time", read: ({ session }) => session.since },
  peer_ip: { kind: "prefix", read: ({ session }) => session.peerIp },
  equinix_ip: { kind: "prefix", read: ({ session }) => session.equinixIp },
  ip: { kind: "prefix", read: ({ session }) => distinct(session.peerIp, session.equinixIp) },
  peer_asn: { kind: "number", read: ({ session }) => session.asn },
  equinix_asn: { kind: "number", read: ({ session }) => session.equinixAsn },
  bfd: { kind: "flag", read: ({ session }) => session.bfd.enabled },
  bfd_interval_ms: { kind: "number", read: ({ session }) => session.bfd.intervalMs },
  has_key: { kind: "flag", read: ({ session }) => session.hasKey },
  // Filters on two columns must both hold, so "either one" needs a column of its own.
  lacks: {
    read: ({ session }) => distinct(session.bfd.enabled ? undefined : "bfd", session.hasKey ? undefined : "key"),
  },
  as_override: { kind: "flag", read: ({ session }) => session.asOverride },
  prepend_count: { kind: "number", read: ({ session }) => session.prependCount },
  inbound_med: { kind: "number", read: ({ session }) => session.inboundMed },
  outbound_med: { kind: "number", read: ({ session }) => session.outboundMed },
} satisfies Record<string, Column<SessionRow>>;

const FILTER_COLUMNS = {
  inbound_filters: { read: ({ filters }) => filters?.INBOUND ?? "unreadable" },
  outbound_filters: { read: ({ filters }) => filters?.OUTBOUND ?? "unreadable" },
} satisfies Record<string, Column<SessionRow>>;

/** Reads each router's attachments once. What it gives adds the filters to a row, or holds it back until they are read. */
async function readFilters(job: Gatherer, links: RoutingPlace[]) {
  const readRouter = async ({ router }: RoutingPlace) =>
    [
      router.uuid,
      await job.attempt("route filters", attachmentsOnRouter(job.estate, FILTER, router.uuid), router),
    ] as const;
  const [filters, attached] = await Promise.all([
    job.attempt("names of route filters", job.estate.all(FILTER.resource)).then(byUuid),
    job.sweep(new Map(links.map((link) => [link.router.uuid, link])), readRouter, "filters"),
  ]);
  const byRouter = new Map(attached);
  return (row: SessionRow): SessionRow[] => {
    const attachments = byRouter.get(row.router.uuid);
    if (!attachments) return byRouter.has(row.router.uuid) ? [row] : [];
    const going = (way: string) =>
      attachments
        .filter(({ connectionUuid }) => connectionUuid === row.connection?.uuid)
        .filter(({ family, direction }) => family === row.session.family && direction === way)
        .map(({ uuid }) => filters.get(uuid)?.name ?? uuid);
    return [{ ...row, filters: { INBOUND: going("INBOUND"), OUTBOUND: going("OUTBOUND") } }];
  };
}

export const BGP_SESSIONS: GatheredResource<SessionRow> = {
  name: "bgp_sessions",
  noun: "BGP session",
  keywords:
    "peer peering neighbor neighbour address ip asn bfd md5 key password authentication lack without whose unfiltered enabled down up status connection",
  example: { where: { lacks: ["bfd", "key"] } },
  tip:
    'One row for each address family. lacks holds "bfd" and "key". {"ip": "192.0.2.2"} matches either end of a session. ' +
    '{"inbound_filters": null} finds those with no filter. state is up, down, disabled, provisioning or unknown.',
  ownerColumns: OWNER_COLUMNS,
  columns: { ...SESSION_COLUMNS, ...FILTER_COLUMNS },
  shown: [
    "connection_uuid",
    "connection",
    "router",
    "project",
    "family",
    "state",
    "peer_ip",
    "peer_asn",
    "bfd",
    "has_key",
  ],
  async gather(job, demand) {
    const links = demand.narrow(await routedConnections(job, demand), LINK_COLUMNS);
    async function readLink(link: RoutingPlace): Promise<SessionRow[]> {
      const sessions = (await job.attempt("routing protocols", sessionsOf(job.estate, link.uuid), link)) ?? [];
      return sessions.map((session) => ({ ...link, uuid: `${session.protocolUuid} ${session.family}`, session }));
    }
    const [withFilters, rows] = await Promise.all([
      demand.uses(...Object.keys(FILTER_COLUMNS)) ? readFilters(job, links) : (row: SessionRow) => [row],
      job.sweep(byUuid(links), readLink),
    ]);
    return rows.flat().flatMap(withFilters);
  },
};
