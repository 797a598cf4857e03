import { at, flagAt, numberAt, textAt } from "../../util/json.ts";
import { FAMILIES, type Family } from "../../util/prefixes.ts";
import type { CloudEvent } from "../events/model.ts";

export const FLAP_WINDOW_MS = 30 * 60_000;
export const FLAPPING_CHANGES = 3;

/** Worst first. */
const STATES = ["down", "unknown", "provisioning", "up", "disabled"] as const;
export type SessionState = (typeof STATES)[number];

export interface BgpSession {
  protocolUuid: string;
  family: Family;
  state: SessionState;
  peerIp?: string;
  asn?: number;
  since?: string;
}

function stateOf(protocolState: string | undefined, session: unknown): SessionState {
  if (flagAt(session, "enabled") === false) return "disabled";
  // A PROVISIONED protocol is only configured. Whether its session is up is another field.
  const status = textAt(session, "operation", "operationalStatus");
  if (status === "UP") return "up";
  if (protocolState?.endsWith("PROVISIONING")) return "provisioning";
  return status === "DOWN" || protocolState === "FAILED" ? "down" : "unknown";
}

/** The sessions of one routing protocol: one for each address family, and none for DIRECT. */
export function sessionsOf(protocol: unknown): BgpSession[] {
  const protocolState = textAt(protocol, "state");
  if (protocolState === "DEPROVISIONED") return [];
  return FAMILIES.flatMap((family) => {
    const session = at(protocol, `bgpIpv${family}`);
    if (!session) return [];
    return {
      protocolUuid: textAt(protocol, "uuid") ?? "",
      family,
      state: stateOf(protocolState, session),
      peerIp: textAt(session, "customerPeerIp"),
      asn: numberAt(protocol, "customerAsn"),
      since: textAt(session, "operation", "opStatusChangedAt"),
    };
  });
}

/** A connection's BGP in one word: its worst session. */
export function standingOf(sessions: BgpSession[] | undefined): SessionState | "no_bgp" | "unreadable" {
  if (!sessions) return "unreadable";
  return STATES.find((state) => sessions.some((session) => session.state === state)) ?? "no_bgp";
}

/** How the types of a session's status events begin: as Fabric spells them now, and as it used to. */
export const statusEventsOf = (family: Family) => [
  `connection_bgpipv${family}_session.status.`,
  `connection.bgpipv${family}_session_status.`,
];

/** How often a session went up or down. The steps of one handshake (idle, connect, open) count once. */
export function changesIn(eventsOldestFirst: readonly CloudEvent[], family: Family): number {
  const ups = eventsOldestFirst
    .filter(({ type }) => statusEventsOf(family).some((start) => type.startsWith(start)))
    .map(({ type }) => type.endsWith(".established"));
  return ups.filter((isUp, index) => isUp !== ups[index - 1]).length;
}
