import { mayBeInService } from "../fabric/status.ts";
import type { Connection, End } from "../resources/connections/model.ts";
import type { Port } from "../resources/ports/model.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import { sum } from "../util/numbers.ts";
import { endIdsOf, endsOf } from "./links.ts";

/** Narrowest first. A switch is Equinix's, and a virtual device the account's. */
const ELEMENT_KINDS = ["port", "router", "virtual_device", "switch", "metro"] as const;

/** Something whose failure takes a connection down. */
export interface Element {
  kind: (typeof ELEMENT_KINDS)[number];
  id: string;
  name?: string;
}

export interface Leg {
  connection: Connection;
  elements: Element[];
  /** The metros in which it is on a switch that Fabric does not name. */
  unnamedSwitchIn: (string | undefined)[];
  /** `impaired` is up in one address family and down in another. */
  state: "up" | "impaired" | "down" | "unknown";
  /** Why it is not up. */
  cause?: string;
}

type Ports = ReadonlyMap<string, Port>;

const switchOf = (end: End, ports: Ports) => end.device ?? ports.get(end.portUuid ?? "")?.device;

function elementsAt(end: End, ports: Ports): Element[] {
  const { kind, uuid, name, portUuid, metro } = end;
  const candidates: Partial<Element>[] = [
    { kind: "port", id: portUuid, name: kind === "port" ? name : undefined },
    { kind: "router", id: kind === "router" ? uuid : undefined, name },
    { kind: "virtual_device", id: kind === "device" ? uuid : undefined, name },
    { kind: "switch", id: switchOf(end, ports) },
    { kind: "metro", id: metro },
  ];
  return candidates.filter((element): element is Element => element.id !== undefined);
}

function stateOf(connection: Connection, ports: Ports, sessions?: BgpSession[]): Pick<Leg, "state" | "cause"> {
  if (!mayBeInService(connection)) return { state: "down", cause: connection.status };
  if (connection.operationalStatus === "DOWN") return { state: "down", cause: "link down" };
  if (endsOf(connection).some(({ portUuid = "" }) => ports.get(portUuid)?.operationalStatus === "DOWN")) {
    return { state: "down", cause: "port down" };
  }
  if (!sessions) return { state: "unknown", cause: "BGP unreadable" };
  const has = (...states: BgpSession["state"][]) => sessions.some(({ state }) => states.includes(state));
  if (has("down"))
    return has("up") ? { state: "impaired", cause: "BGP down in one family" } : { state: "down", cause: "BGP down" };
  if (has("unknown", "provisioning")) return { state: "unknown", cause: "BGP status unknown" };
  if (has("up")) return { state: "up" };
  if (has("disabled")) return { state: "down", cause: "BGP disabled" };
  const isUp = connection.status !== undefined && connection.operationalStatus === "UP";
  return isUp ? { state: "up" } : { state: "unknown", cause: "link status unknown" };
}

/** `sessions` is empty for a connection with no BGP, and absent if they could not be read. */
export function legOf(connection: Connection, ports: Ports, sessions: BgpSession[] | undefined): Leg {
  const ends = endsOf(connection);
  return {
    connection,
    elements: ends.flatMap((end) => elementsAt(end, ports)),
    unnamedSwitchIn: ends.filter((end) => end.kind === "port" && !switchOf(end, ports)).map(({ metro }) => metro),
    ...stateOf(connection, ports, sessions),
  };
}

export const dependsOn = ({ connection, elements }: Leg, id: string) =>
  connection.uuid === id || endIdsOf(connection).includes(id) || elements.some((element) => element.id === id);

/** What every leg depends on, narrowest first. */
export function sharedBy([first, ...others]: Leg[]): Element[] {
  const shared = (first?.elements ?? []).filter(({ id }) => others.every((leg) => dependsOn(leg, id)));
  const distinct = [...new Map(shared.map((element) => [element.id, element])).values()];
  return distinct.sort((a, b) => ELEMENT_KINDS.indexOf(a.kind) - ELEMENT_KINDS.indexOf(b.kind));
}

export const capacityOf = (legs: Leg[]) => sum(legs.map(({ connection }) => connection.bandwidthMbps ?? 0));

export interface Impact {
  outcome: "down" | "degraded" | "unknown" | "survives";
  lost: Leg[];
  left: Leg[];
}

/**
 * What the failure of one thing does to a service. `switchIn` is given when that thing is a switch, since a leg on an
 * unnamed switch in that metro may be on it too.
 */
export function impactOn(legs: Leg[], failed: string, switchIn?: string): Impact | undefined {
  const serving = legs.filter(({ connection }) => mayBeInService(connection));
  const lost = serving.filter((leg) => dependsOn(leg, failed));
  const left = serving.filter((leg) => !lost.includes(leg));
  const mayBeLost = (leg: Leg) => switchIn !== undefined && leg.unnamedSwitchIn.includes(switchIn);
  if (lost.length === 0 && !left.some(mayBeLost)) return undefined;

  const notDown = left.filter(({ state }) => state !== "down");
  const surelyLeft = notDown.filter((leg) => leg.state !== "unknown" && !mayBeLost(leg));
  const needed = Math.max(0, ...lost.map((leg) => capacityOf([leg])));
  const healthy = surelyLeft.filter(({ state }) => state === "up");
  const isEnough = healthy.length > 0 && capacityOf(healthy) >= needed;
  const outcome = !notDown.length ? "down" : !surelyLeft.length ? "unknown" : isEnough ? "survives" : "degraded";
  return { outcome, lost, left };
}
