import type * as Reply from "../../fabric/generated/replies.ts";
import { asFlag, asNumber, asText } from "../../fabric/reply.ts";
import { type Phase, phaseOf } from "../../fabric/status.ts";
import { type Item, itemOf } from "../../query/item.ts";
import { FAMILIES, type Family } from "../../util/prefixes.ts";
import type { CloudEvent } from "../events/model.ts";

export const FLAP_WINDOW_MS = 30 * 60_000;
export const FLAPPING_CHANGES = 3;

/** Worst first. */
const STATES = ["down", "unknown", "provisioning", "up", "disabled"] as const;
export type SessionState = (typeof STATES)[number];

export type BgpSession = ReturnType<typeof sessionOf>;
export type RoutingProtocol = ReturnType<typeof protocolOf>;

function stateOf(protocolPhase: Phase, session: Reply.BGPConnectionIpv4): SessionState {
  if (asFlag(session.enabled) === false) return "disabled";
  // A PROVISIONED protocol is only configured. Whether its session is up is another field.
  const status = asText(session.operation?.operationalStatus);
  if (status === "UP") return "up";
  if (["provisioning", "updating", "deleting"].includes(protocolPhase)) return "provisioning";
  return status === "DOWN" || protocolPhase === "failed" ? "down" : "unknown";
}

/** BGP in one address family. Both families of a protocol have the same ASNs, key and BFD. */
function sessionOf(row: Reply.RoutingProtocolData, protocol: Item, family: Family) {
  const session = row[`bgpIpv${family}`] ?? {};
  return {
    protocolUuid: protocol.uuid,
    family,
    state: stateOf(phaseOf(protocol.status), session),
    /** When it last went up or down. */
    since: asText(session.operation?.opStatusChangedAt),
    peerIp: asText(session.customerPeerIp),
    equinixIp: asText(session.equinixPeerIp),
    /** The peer's ASN. */
    asn: asNumber(row.customerAsn),
    equinixAsn: asNumber(row.equinixAsn),
    /** Whether Fabric shows a BGP key. The key itself is never held. */
    hasKey: asText(row.bgpAuthKey) !== undefined,
    bfd: { enabled: asFlag(row.bfd?.enabled) ?? false, intervalMs: asNumber(row.bfd?.interval) },
    asOverride: asFlag(row.asOverrideEnabled) ?? false,
    prependCount: asNumber(session.outboundASPrependCount),
    inboundMed: asNumber(session.inboundMED),
    outboundMed: asNumber(session.outboundMED),
    routesMax: asNumber(session.routesMax),
  };
}

/**
 * Reads a protocol, or the body of a request that makes one. A DIRECT protocol gives a router connection its subnets,
 * and a BGP protocol runs sessions over them.
 */
export function protocolOf(row: Reply.RoutingProtocolData) {
  const item = itemOf(row);
  return Object.assign(item, {
    /** Of a DIRECT protocol: Equinix's own address with the subnet's length, such as `192.0.2.1/30`. */
    interfaces: { 4: asText(row.directIpv4?.equinixIfaceIp), 6: asText(row.directIpv6?.equinixIfaceIp) },
    sessions: FAMILIES.filter((family) => row[`bgpIpv${family}`]).map((family) => sessionOf(row, item, family)),
  });
}

/** A connection's BGP in one word: its worst session. */
export function worstStateOf(sessions: BgpSession[] | undefined): SessionState | "no_bgp" | "unreadable" {
  if (!sessions) return "unreadable";
  return STATES.find((state) => sessions.some((session) => session.state === state)) ?? "no_bgp";
}

/** How the types of a session's status events begin: as Fabric spells them now, and as it used to. */
export const statusEventPrefixesOf = (family: Family) => [
  `connection_bgpipv${family}_session.status.`,
  `connection.bgpipv${family}_session_status.`,
];

/** How often a session went up or down. The steps of one handshake (idle, connect, open) count once. */
export function countStateChanges(eventsOldestFirst: readonly CloudEvent[], family: Family): number {
  const ups = eventsOldestFirst
    .filter(({ type }) => statusEventPrefixesOf(family).some((start) => type.startsWith(start)))
    .map(({ type }) => type.endsWith(".established"));
  return ups.filter((isUp, index) => isUp !== ups[index - 1]).length;
}
