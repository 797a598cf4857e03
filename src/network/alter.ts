import type { Alteration, ConnectionRef, PlannedEnd } from "../change/alteration.ts";
import { itemOf } from "../query/item.ts";
import { type Connection, connectionOf, type End } from "../resources/connections/model.ts";
import { policyOf, ruleOf } from "../resources/route-policies/model.ts";
import { endsOf } from "./links.ts";
import { ifRead, isUnread, type Leg, type LegSession, type NetworkState } from "./state.ts";

/** One change, or one step of a plan. `standIns` are the made-up ids of what it will make. */
export interface AlteringStep {
  id?: string;
  alters?: Alteration[];
  standIns?: { uuid: string; redundancy_group: string };
}

type Of<Kind extends Alteration["kind"]> = Extract<Alteration, { kind: Kind }>;

const UNNAMED = { uuid: "new", redundancy_group: "new" };

export const standInsOf = (step: AlteringStep) => step.standIns ?? UNNAMED;

/** The connections that an alteration acts on. */
export function refsIn(alteration: Alteration, step: AlteringStep): ConnectionRef[] {
  if (alteration.kind === "add_connection") return [{ uuid: standInsOf(step).uuid, group: alteration.group }];
  if (alteration.kind === "rule") return alteration.connections;
  return "connection" in alteration && alteration.kind !== "rename" ? [alteration.connection] : [];
}

export const stopsLeg = (alteration: Alteration) =>
  alteration.kind === "interrupt" ||
  alteration.kind === "fail" ||
  (alteration.kind === "session" && !alteration.enabled);

/** Whether it can take a route away. A new rule of a filter only lets more through. */
export function canLoseRoutes(alteration: Alteration): boolean {
  if (alteration.kind === "rule") return alteration.policy.kind === "aggregation" || alteration.replaces !== undefined;
  return stopsLeg(alteration) || alteration.kind === "attach" || alteration.kind === "detach";
}

function endAt({ ports, routers, legs }: NetworkState, { kind, uuid }: PlannedEnd): End {
  const known = [...legs.values()].flatMap(({ connection }) => endsOf(connection)).find((end) => end.uuid === uuid);
  const holder = ifRead(ports.get(uuid ?? "")) ?? routers.get(uuid ?? "") ?? known;
  return { kind, uuid, name: uuid && holder?.name, portUuid: kind === "port" ? uuid : undefined };
}

function allocate({ ports }: NetworkState, connection: Connection, sign: 1 | -1): void {
  for (const { portUuid = "" } of endsOf(connection)) {
    const port = ifRead(ports.get(portUuid));
    if (port?.usedMbps !== undefined)
      ports.set(portUuid, { ...port, usedMbps: port.usedMbps + sign * (connection.bandwidthMbps ?? 0) });
  }
}

function addConnection(network: NetworkState, order: Of<"add_connection">, step: AlteringStep): void {
  const { uuid, redundancy_group } = standInsOf(step);
  const connection: Connection = {
    ...connectionOf({ uuid, name: order.name, type: order.type }),
    bandwidthMbps: order.bandwidthMbps,
    redundancyGroup: order.group ?? redundancy_group,
    redundancyPriority: order.priority,
    a: endAt(network, order.a),
    z: endAt(network, order.z),
  };
  network.legs.set(uuid, { connection, planned: true, sessions: [], filters: [], aggregations: [] });
  allocate(network, connection, 1);
}

function withSession(sessions: LegSession[], { family, enabled, asn, asOverride }: Of<"session">): LegSession[] {
  const old = sessions.find((session) => session.family === family);
  const session: LegSession = {
    ...(old ?? { family, state: "unknown", since: undefined, started: "created" }),
    asn: asn ?? old?.asn,
    asOverride: asOverride ?? old?.asOverride ?? false,
    ...(enabled && old?.state === "disabled" && { state: "unknown", started: old.started ?? "enabled" }),
    ...(!enabled && { state: "disabled" }),
  };
  return [...sessions.filter((other) => other !== old), session];
}

function alteredLeg(network: NetworkState, leg: Leg, alteration: Extract<Alteration, { connection: unknown }>): Leg {
  const withConnection = (fields: Partial<Connection>) => {
    const connection = { ...leg.connection, ...fields };
    allocate(network, leg.connection, -1);
    allocate(network, connection, 1);
    return { ...leg, connection };
  };
  const sessions = ifRead(leg.sessions);
  switch (alteration.kind) {
    case "rename":
      return withConnection({ name: alteration.name });
    case "resize":
      return withConnection({ bandwidthMbps: alteration.toMbps });
    case "move":
      return withConnection({ a: endAt(network, alteration.a) });
    case "fail":
      return { ...leg, failed: alteration.possibly ? (leg.failed ?? "possibly") : "surely" };
    case "interrupt": {
      if (!alteration.family) return { ...leg, failed: "surely" };
      const dropped = (each: LegSession): LegSession =>
        each.family === alteration.family && each.state !== "disabled" ? { ...each, state: "down" } : each;
      return sessions ? { ...leg, sessions: sessions.map(dropped) } : leg;
    }
    case "session":
      return sessions ? { ...leg, sessions: withSession(sessions, alteration) } : leg;
    case "attach":
    case "detach": {
      const { kind, uuid } = alteration.policy;
      const field = kind === "filter" ? "filters" : "aggregations";
      const attached = leg[field] ?? [];
      if (isUnread(attached)) return leg;
      const added = alteration.kind === "attach" ? [{ uuid, direction: alteration.direction }] : [];
      return { ...leg, [field]: [...attached.filter((other) => other.uuid !== uuid), ...added] };
    }
  }
}

function setRule({ policies }: NetworkState, { policy: { uuid }, replaces, prefix, exact }: Of<"rule">, id: string) {
  const policy = ifRead(policies.get(uuid));
  if (!policy) return;
  const old = policy.rules.find((rule) => rule.uuid === replaces);
  const rule = { ...ruleOf({ uuid: replaces ?? id, prefix }), exact, permits: old?.permits ?? true };
  policies.set(uuid, { ...policy, rules: [...policy.rules.filter((other) => other !== old), rule] });
}

function setAlertRule({ legs }: NetworkState, { replaces, rule }: Of<"alert_rule">, id: string): void {
  for (const [uuid, leg] of legs) {
    const others = ifRead(leg.alertRules)?.filter((other) => other.uuid !== replaces);
    if (others) legs.set(uuid, { ...leg, alertRules: [...others, { ...itemOf({ uuid: replaces ?? id }), ...rule }] });
  }
}

function apply(network: NetworkState, alteration: Alteration, step: AlteringStep): void {
  const { legs, routers, policies } = network;
  const { uuid } = standInsOf(step);
  if (alteration.kind === "add_connection") addConnection(network, alteration, step);
  else if (alteration.kind === "add_router") routers.set(uuid, { name: alteration.name });
  else if (alteration.kind === "add_policy")
    policies.set(uuid, { ...policyOf({ uuid }), family: alteration.family, rules: [] });
  else if (alteration.kind === "rule") setRule(network, alteration, uuid);
  else if (alteration.kind === "alert_rule") setAlertRule(network, alteration, uuid);
  else if (alteration.kind === "route_limits") {
    const router = routers.get(alteration.router);
    if (!isUnread(router?.limits)) routers.set(alteration.router, { ...router, limits: alteration.limits });
  } else if ("connection" in alteration) {
    const leg = legs.get(alteration.connection.uuid);
    if (leg) legs.set(leg.connection.uuid, alteredLeg(network, leg, alteration));
  }
}

function altered(network: NetworkState, alterations: Alteration[], step: AlteringStep): NetworkState {
  const { legs, ports, routers, policies } = network;
  const copy = {
    ...network,
    legs: new Map(legs),
    ports: new Map(ports),
    routers: new Map(routers),
    policies: new Map(policies),
  };
  for (const alteration of alterations) apply(copy, alteration, step);
  return copy;
}

/** The network while a step is under way, and once its interruptions are over. `network` stays as it is. */
export function applyStep(network: NetworkState, step: AlteringStep): { during: NetworkState; after: NetworkState } {
  const { alters = [] } = step;
  const interruptions = alters.filter(({ kind }) => kind === "interrupt");
  const lasting = alters.filter(({ kind }) => kind !== "interrupt");
  const after = altered(network, lasting, step);
  return { during: interruptions.length ? altered(after, interruptions, step) : after, after };
}

/**
 * The network as a step of a plan can know it. BGP shows that an interrupted leg is back. A leg without BGP stays up in
 * Fabric's eyes while the equipment behind it still has the old VLAN or setting.
 */
export function withUnconfirmedLegs(network: NetworkState, earlier: AlteringStep[], step: AlteringStep): NetworkState {
  const interruptedBy = ({ alters = [] }: AlteringStep) =>
    alters.flatMap((each) => (each.kind === "interrupt" ? each.connection.uuid : []));
  // The step's own legs count as working, so that their loss is told in full.
  const [doubted, own] = [new Set(earlier.flatMap(interruptedBy)), interruptedBy(step)];
  if (doubted.size === 0) return network;
  const legs = new Map(network.legs);
  for (const [uuid, leg] of legs)
    if (doubted.has(uuid))
      legs.set(uuid, { ...leg, unconfirmed: !own.includes(uuid) && !ifRead(leg.sessions)?.length });
  return { ...network, legs };
}
