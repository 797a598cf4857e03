import ipaddr from "ipaddr.js";
import { checkFailed } from "../../change/fields.ts";
import { named, requireSettled, type Subject } from "../../change/subject.ts";
import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import {
  contains,
  FAMILIES,
  type Family,
  hostOf,
  networkText,
  overlap,
  type Prefix,
  parsePrefix,
  samePrefix,
} from "../../util/prefixes.ts";
import { profileBehind } from "../connections/bandwidth.ts";
import { type Connection, routerEnd } from "../connections/model.ts";
import { cloudOfProfile, wrongAsnWarning } from "../service-profiles/clouds.ts";
import type { RoutingProtocol } from "./model.ts";
import { routingOn } from "./search.ts";

export const protocolOfType = (protocols: RoutingProtocol[], wanted: "DIRECT" | "BGP") =>
  protocols.find(({ type }) => type === wanted);

const interfaceOf = (direct: RoutingProtocol | undefined, family: Family) =>
  parsePrefix(direct?.interfaces[family] ?? "");

const NOT_FOR_A_LINK = ["unspecified", "broadcast", "multicast", "loopback"];

/** Why an address of a subnet cannot be one end of the link, if it cannot. */
export function hostProblem({ address }: Prefix, subnet: Prefix): string | undefined {
  if (NOT_FOR_A_LINK.includes(address.range())) return `is in the ${address.range()} range, which no link can use`;
  // A subnet of two addresses uses both (RFC 3021, RFC 6164).
  if (hostOf(subnet).length - subnet.length <= 1) return undefined;
  const network = networkText(subnet);
  if (network === `${address}/${subnet.length}`) return `is the network address of ${network}`;
  const isBroadcast = subnet.family === 4 && `${ipaddr.IPv4.broadcastAddressFromCIDR(network)}` === `${address}`;
  return isBroadcast ? `is the broadcast address of ${network}` : undefined;
}

/** The id of a connection's router. Refuses a connection that has none. */
export function requireRouter({ view, words }: Subject<Connection>): string {
  const uuid = routerEnd(view)?.uuid;
  if (!uuid) throw checkFailed(`The ${words} is not on a Cloud Router, so it has no routing.`);
  return uuid;
}

/** Refuses a DIRECT protocol whose subnet another connection of the router uses. */
export async function subnetsAreFree(estate: Estate, connection: Subject<Connection>, direct: RoutingProtocol) {
  const [routerId, own] = [requireRouter(connection), connection.view.uuid];
  const others = await routingOn(estate, routerId, own);
  for (const family of FAMILIES) {
    const subnet = interfaceOf(direct, family);
    if (!subnet) continue;
    for (const { connection: other, protocols } of others) {
      const taken = interfaceOf(protocolOfType(protocols, "DIRECT"), family);
      if (!taken || !overlap(taken, subnet)) continue;
      throw checkFailed(
        `${networkText(subnet)} overlaps ${networkText(taken)} of ${named("connection", other)} on the same router.`,
        "Pick another subnet.",
      );
    }
    // A project list can hide some of the router's connections from us, and not from Fabric.
    if (!estate.scope.projects) continue;
    const asked = { [`/directIpv${family}/equinixIfaceIp`]: direct.interfaces[family] ?? "", "/connection/uuid": own };
    const and = Object.entries(asked).map(([property, value]) => ({ property, operator: "=", values: [value] }));
    await estate.read(callTo("validateRoutingProtocol", { path: { routerId }, body: { filter: { and } } }));
  }
  return ["The subnet overlaps no other on the router."];
}

/** Refuses a BGP protocol that the connection's DIRECT protocol cannot carry. */
export function peersAreInside(connection: Subject, protocols: RoutingProtocol[], bgp: RoutingProtocol): string[] {
  const direct = protocolOfType(protocols, "DIRECT");
  if (!direct)
    throw checkFailed(
      `The ${connection.words} has no DIRECT protocol, which must come before BGP.`,
      "Create DIRECT first; a plan does both.",
    );
  requireSettled({ ...connection, view: direct, words: `DIRECT protocol of ${connection.words}` });
  for (const { family, peerIp = "", equinixIp = "" } of bgp.sessions) {
    const [peer, equinix] = [parsePrefix(peerIp), parsePrefix(equinixIp)];
    if (!peer) continue;
    const subnet = interfaceOf(direct, family);
    if (!subnet) throw checkFailed(`The DIRECT protocol has no IPv${family} subnet for the peer ${peer.address}.`);
    if (!contains(subnet, peer))
      throw checkFailed(`The peer ${peer.address} is outside the DIRECT subnet ${networkText(subnet)}.`);
    const problem = hostProblem(peer, subnet);
    if (problem) throw checkFailed(`The peer ${peer.address} ${problem}.`);
    if (samePrefix(hostOf(subnet), peer))
      throw checkFailed(`The peer ${peer.address} is Equinix's own address in the subnet.`);
    if (equinix && !samePrefix(hostOf(subnet), equinix))
      throw checkFailed(`Equinix's address in the DIRECT subnet is ${subnet.address}, not ${equinix.address}.`);
  }
  return ["A DIRECT protocol comes before BGP.", "The peer is inside the DIRECT subnet."];
}

/** Warns of a peer ASN that the cloud at the far end does not use. Fabric takes any, and the session stays down. */
export async function peerAsnWarnings(
  estate: Estate,
  connection: Connection,
  asn: number | undefined,
): Promise<string[]> {
  if (asn === undefined || connection.z.kind !== "profile") return [];
  // A connection that an earlier step will order has only its profile's id.
  const cloud = cloudOfProfile(connection.z.name ?? (await profileBehind(estate, connection))?.name ?? "");
  const warning = cloud && wrongAsnWarning(cloud, asn);
  return warning ? [warning] : [];
}
