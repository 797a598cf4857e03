import { mayBeInService, providerPhaseOf } from "../fabric/status.ts";
import type { Family } from "../util/prefixes.ts";
import { endsOf } from "./links.ts";
import { ifRead, isUnread, type Leg, type LegSession, type NetworkState } from "./state.ts";

export interface LegStatus {
  /** `impaired` is up in one address family and down in another. */
  state: "up" | "impaired" | "down" | "unknown";
  /** Why it is not up. */
  cause?: string;
}

/**
 * Whatever is unknown is judged twice: as not working, which leaves what is `sure`, and as working, which gives what is
 * `possible`. A loss is certain only if it was sure before and is not possible after.
 */
export type Certainty = "sure" | "possible";

type WithPorts = Pick<NetworkState, "ports">;

const down = (cause?: string): LegStatus => ({ state: "down", cause });
const unknown = (cause: string): LegStatus => ({ state: "unknown", cause });

/** What stops the connection itself, or may, whatever its BGP says. */
function linkProblem({ ports }: WithPorts, { connection, failed, planned, unconfirmed }: Leg): LegStatus | undefined {
  if (failed === "surely") return down("failed");
  if (planned) return unknown("not built yet");
  if (!mayBeInService(connection)) return down(connection.status);
  if (connection.operationalStatus === "DOWN") return down("link down");
  if (endsOf(connection).some(({ portUuid = "" }) => ifRead(ports.get(portUuid))?.operationalStatus === "DOWN"))
    return down("port down");
  const { providerStatus } = connection;
  if (providerStatus === "PENDING_APPROVAL") return down("not accepted by its provider");
  if (failed) return unknown("Fabric does not name its switch or IBX, so it may fail too");
  if (unconfirmed) return unknown("an earlier step interrupts it, and Fabric cannot see your equipment follow");
  const isUnfinished = ["failed", "provisioning", "awaiting_setup", "deleting", "deleted"].includes(
    providerPhaseOf(providerStatus),
  );
  return isUnfinished ? unknown("not ready at its provider") : undefined;
}

export const sessionOf = (leg: Leg, family: Family): LegSession | undefined =>
  ifRead(leg.sessions)?.find((session) => session.family === family);

// A plan asks about each leg of a router at every step. A status rests on the leg and on its two ports alone.
const statuses = new WeakMap<Leg, { aPort: unknown; zPort: unknown; status: LegStatus }>();

export function statusOf(network: WithPorts, leg: Leg): LegStatus {
  const aPort = network.ports.get(leg.connection.a.portUuid ?? "");
  const zPort = network.ports.get(leg.connection.z.portUuid ?? "");
  const known = statuses.get(leg);
  if (known && known.aPort === aPort && known.zPort === zPort) return known.status;
  const status = workOutStatus(network, leg);
  statuses.set(leg, { aPort, zPort, status });
  return status;
}

function workOutStatus(network: WithPorts, leg: Leg): LegStatus {
  const problem = linkProblem(network, leg);
  if (problem?.state === "down") return problem;
  if (isUnread(leg.sessions)) return unknown("BGP unreadable");
  // A connection that works without BGP goes on working while its first session comes up.
  const sessions = leg.sessions?.every(({ started }) => started === "created") ? [] : (leg.sessions ?? []);
  const has = (...states: LegSession["state"][]) => sessions.some(({ state }) => states.includes(state));
  if (has("up"))
    return problem ?? (has("down") ? { state: "impaired", cause: "BGP down in one family" } : { state: "up" });
  if (has("unknown", "provisioning"))
    return unknown(sessions.some(({ started }) => started) ? "BGP yet to come up" : "BGP status unknown");
  if (sessions.length) return down(has("down") ? "BGP down" : "BGP disabled");
  const { status, operationalStatus } = leg.connection;
  return (
    problem ?? (status !== undefined && operationalStatus === "UP" ? { state: "up" } : unknown("link status unknown"))
  );
}

export function works(network: NetworkState, leg: Leg, certainty: Certainty): boolean {
  const { state } = statusOf(network, leg);
  return state === "unknown" ? certainty === "possible" : state !== "down";
}

/** Whether routes of this family cross it. A router's link into an IP-WAN has routes and no BGP of its own. */
export function exchangesRoutes(network: NetworkState, leg: Leg, family: Family, certainty: Certainty): boolean {
  if (!works(network, leg, certainty)) return false;
  if (!leg.sessions || isUnread(leg.sessions)) return true;
  if (leg.sessions.length === 0) return leg.connection.type !== "IP_VC";
  const state = sessionOf(leg, family)?.state;
  return state === "up" || (certainty === "possible" && (state === "unknown" || state === "provisioning"));
}

/** Fabric does not measure traffic by address family, so all of it is taken to follow IPv4 where there is any. */
export const carriesTraffic = (network: NetworkState, leg: Leg, certainty: Certainty) =>
  sessionOf(leg, 4) && sessionOf(leg, 4)?.started !== "created"
    ? exchangesRoutes(network, leg, 4, certainty)
    : works(network, leg, certainty);
