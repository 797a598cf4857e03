import { demand, demandOneOf } from "../errors.ts";
import { at, merged, numberAt, pick, type Row, rowAt, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import { iso } from "../state/clock.ts";
import { append, withdraw } from "../state/collection.ts";
import { count, type Rules } from "../state/lifecycle.ts";
import type { Actor, Organisation } from "../state/organisation.ts";
import { assetAt, ENDPOINTS, resolveSide } from "./endpoints.ts";
import { cloudBehind, demandUsableKey, profileSettings } from "./providers.ts";
import { demandTerm } from "./routers.ts";
import { SIDES, type Side } from "./service-tokens.ts";
import { referenceTo, releaseVlans, reserveVlan } from "./vlans.ts";

/** The access point types that each connection type joins. */
const JOINS: Record<string, Record<Side, string[]>> = {
  EVPL_VC: { aSide: ["COLO", "VD"], zSide: ["COLO", "SP", "VD"] },
  EPL_VC: { aSide: ["COLO"], zSide: ["COLO"] },
  ACCESS_EPL_VC: { aSide: ["COLO"], zSide: ["COLO"] },
  EIA_VC: { aSide: ["COLO", "VD"], zSide: ["SP"] },
  IA_VC: { aSide: ["COLO", "VD"], zSide: ["SP"] },
  IX_VC: { aSide: ["COLO"], zSide: ["SP"] },
  MC_VC: { aSide: ["COLO"], zSide: ["COLO"] },
  IP_VC: { aSide: ["CLOUD_ROUTER"], zSide: ["COLO", "SP", "VD"] },
  IPWAN_VC: { aSide: ["CLOUD_ROUTER"], zSide: ["NETWORK"] },
  EVPLAN_VC: { aSide: ["COLO", "VD"], zSide: ["NETWORK"] },
  EVPTREE_VC: { aSide: ["COLO"], zSide: ["NETWORK"] },
  EPLAN_VC: { aSide: ["COLO"], zSide: ["NETWORK"] },
  EPTREE_VC: { aSide: ["COLO"], zSide: ["NETWORK"] },
};

const AZURE_ROUTER_VLAN = { type: "QINQ", vlanCTag: 100 };

const CONNECTION_TYPES = Object.keys(JOINS);

/** Whether the connection carries traffic. `state` alone does not say. */
export const isLive = (connection: Row): boolean =>
  connection.state === "ACTIVE" && textAt(connection, "/operation/equinixStatus") === "PROVISIONED";

export const isDown = (link: Row): boolean => at(link, "/operation/operationalStatus") === "DOWN";

/** Whether packets cross the connection: it is live, its provider has accepted it, and nothing under it is down. */
export function isLinkUp(org: Organisation, connection: Row): boolean {
  const parts = [connection, ...SIDES.map((side) => assetAt(org, connection, side)?.asset ?? {})];
  return (
    isLive(connection) &&
    at(connection, "/operation/providerStatus") !== "PENDING_APPROVAL" &&
    !parts.some((part) => isDown(part) || org.assumedDown.has(textAt(part, "/uuid")))
  );
}

export const routerOf = (org: Organisation, connection: Row): Row | undefined =>
  SIDES.map((side) => org.store.routers.find(at(connection, `/${side}/accessPoint/router/uuid`))).find(Boolean);

export const profileOf = (org: Organisation, connection: Row): Row | undefined =>
  org.store.serviceProfiles.find(at(connection, "/zSide/accessPoint/profile/uuid"));

function checkedEnds(actor: Actor, connection: Row, existing?: Row): Row {
  const { bandwidth, type } = connection;
  demand(
    Number.isInteger(bandwidth) && Number(bandwidth) > 0 && Number(bandwidth) <= 100_000,
    "/bandwidth",
    "Must be from 1 to 100000",
  );
  demandOneOf(type, CONNECTION_TYPES, "/type");
  demandTerm(connection);
  const [aSide, zSide] = SIDES.map((side) => {
    const resolved = resolveSide(actor, connection, side, existing);
    const kept = existing ? [textAt(existing, `/${side}/accessPoint/type`)] : [];
    const joins = [...new Set([...(JOINS[String(type)]?.[side] ?? []), ...kept])];
    demandOneOf(at(resolved, "/accessPoint/type"), joins, `/${side}/accessPoint/type`);
    return resolved;
  });
  const [from, to] = [rowAt(aSide, "/accessPoint/location"), rowAt(zSide, "/accessPoint/location")];
  if (at(zSide, "/accessPoint/network")) {
    const inScope = ["region", "metroCode"].every((field) => !to[field] || to[field] === from[field]);
    demand(inScope, "/aSide/accessPoint", "It lies outside the network's scope");
  }
  return { aSide, zSide, isRemote: from.metroCode !== to.metroCode };
}

function redundancyFor(org: Organisation, body: Row): Row {
  const { priority = "PRIMARY", group } = rowAt(body, "/redundancy");
  demandOneOf(priority, ["PRIMARY", "SECONDARY"], "/redundancy/priority");
  if (priority === "PRIMARY" && group === undefined) return { group: org.random.uuid(), priority };
  const legs = org.groups.get(String(group)) ?? [];
  demand(legs.length > 0, "/redundancy/group", "Give the group of an existing connection");
  demand(
    !legs.some((leg) => at(leg, "/redundancy/priority") === priority),
    "/redundancy/priority",
    `The group already has a ${priority} connection`,
  );
  return { group, priority };
}

export function occupySide(actor: Actor, connection: Row, side: Side, sign: 1 | -1): void {
  const { org } = actor;
  const token = org.store.serviceTokens.find(at(connection, `/${side}/serviceToken/uuid`));
  if (token) org.store.serviceTokens.update(token, { state: "ACTIVE" });
  // The seller's end of an incoming order is a profile, with one of the seller's ports under it.
  const port = org.store.ports.find(at(connection, `/${side}/accessPoint/port/uuid`));
  const { collection, asset } = port
    ? { collection: "ports" as const, asset: port }
    : (assetAt(org, connection, side) ?? {});
  if (!asset || !collection || collection === "serviceProfiles" || collection === "devices") return;

  if (sign > 0) append(org.members, asset, connection);
  else withdraw(org.members.get(asset), connection);
  count(actor, collection, asset, "connectionsCount", sign);
  if (collection !== "ports") return;

  const usedBandwidth = numberAt(asset, "/usedBandwidth") + sign * numberAt(connection, "/bandwidth");
  const availableBandwidth = numberAt(asset, "/bandwidth") - usedBandwidth;
  org.store.ports.update(asset, {
    usedBandwidth,
    availableBandwidth,
    operation: { connectionCount: asset.connectionsCount },
  });
  if (token) releaseVlans(org, asset, token.uuid);
  if (sign < 0) releaseVlans(org, asset, connection.uuid);
  else
    reserveVlan(actor, asset, rowAt(connection, `/${side}/accessPoint/linkProtocol`), {
      asset: referenceTo(connection),
    });
}

export const connections: Rules = {
  name: "connections",
  required: ["/name", "/notifications/0/emails/0", "/aSide", "/zSide"],
  patches: [
    ...replacing("/name", "/bandwidth", "/notifications", "/order/termLength", "/aSide/accessPoint"),
    ...replacing("/aSide/accessPoint/port/uuid", "/aSide/accessPoint/linkProtocols"),
    "add ",
  ],

  draft(actor, given) {
    const { org } = actor;
    // An exchange connection takes its port's speed.
    const body =
      given.type === "IX_VC" ? { bandwidth: assetAt(org, given, "aSide")?.asset.bandwidth, ...given } : given;
    const ends = checkedEnds(actor, body);
    const project = body.project ?? assetAt(org, ends, "aSide")?.asset.project ?? org.defaultProject();
    const drafted = {
      ...body,
      ...ends,
      project,
      account: org.customer.account,
      direction: at(ends, "/zSide/accessPoint/profile") ? "OUTGOING" : "INTERNAL",
      order: { termLength: 1, ...rowAt(body, "/order") },
      redundancy: redundancyFor(org, body),
      operation: { providerStatus: "NOT_AVAILABLE" },
    };
    demandUsableKey(org, drafted);
    return drafted;
  },

  revise(actor, patched, existing) {
    const linkProtocol = at(patched, "/aSide/accessPoint/linkProtocols");
    const next = linkProtocol
      ? merged(patched, { aSide: { accessPoint: { linkProtocol, linkProtocols: undefined } } })
      : patched;
    if (["bandwidth", "aSide", "order"].every((field) => next[field] === existing[field])) return next;
    const profile = profileOf(actor.org, existing);
    const resizable = !profile || profileSettings(profile).allowBandwidthUpgrade !== false;
    demand(
      resizable || next.bandwidth === existing.bandwidth,
      "/bandwidth",
      "The profile allows no change of bandwidth",
    );
    return { ...next, ...checkedEnds(actor, next, existing) };
  },

  occupy(actor, connection, _parent, sign) {
    const group = textAt(connection, "/redundancy/group");
    // A cancelled connection has given everything back already.
    if (sign < 0 && !actor.org.groups.get(group)?.includes(connection)) return;
    if (sign < 0) actor.org.keepTraffic(connection);
    if (sign > 0) append(actor.org.groups, group, connection);
    else withdraw(actor.org.groups.get(group), connection);
    for (const side of SIDES) occupySide(actor, connection, side, sign);
  },

  settle({ org, now }, connection, _parent, created) {
    if (!created) return;
    const profile = profileOf(org, connection);
    const cloud = cloudBehind(org, connection);
    const operation = {
      equinixStatus: connection.type === "IP_VC" ? "PENDING_INTERFACE_CONFIGURATION" : "PROVISIONED",
      providerStatus: cloud?.waitsIn ?? (profile ? "PROVISIONED" : "AVAILABLE"),
      operationalStatus: "UP",
      opStatusChangedAt: iso(now),
    };
    org.store.connections.update(connection, { operation });
    if (
      cloud?.needs === "peeringType" &&
      connection.type === "IP_VC" &&
      !at(connection, "/zSide/accessPoint/linkProtocol")
    )
      org.store.connections.update(connection, { zSide: { accessPoint: { linkProtocol: AZURE_ROUTER_VLAN } } });
  },
};

/** A dry run repeats the request, with links to what it names and the priority that it would get. */
export function echoConnection(body: Row, drafted: Row): Row {
  const links = SIDES.flatMap((side) => {
    const field = ENDPOINTS[textAt(body, `/${side}/accessPoint/type`)]?.field;
    return field
      ? [[side, { accessPoint: { [field]: pick(rowAt(drafted, `/${side}/accessPoint/${field}`), "href") } }]]
      : [];
  });
  return merged(body, { ...Object.fromEntries(links), redundancy: pick(rowAt(drafted, "/redundancy"), "priority") });
}
