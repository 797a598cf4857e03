import { demand, demandOneOf } from "../errors.ts";
import { at, type Row, rowAt, textAt } from "../json.ts";
import { replacing } from "../query/patch.ts";
import { iso } from "../state/clock.ts";
import { recordEvent } from "../state/events.ts";
import { demandSettled, isGone, type Rules, touch } from "../state/lifecycle.ts";
import type { Actor, Organisation } from "../state/organisation.ts";
import { contains, demandPrefix, FAMILIES, type Family, overlap } from "./addresses.ts";
import { routerOf } from "./connections.ts";
import { EQUINIX_ASN } from "./metros.ts";
import { cloudWouldPeer } from "./providers.ts";

export const protocolOf = (org: Organisation, connection: Row, type: "BGP" | "DIRECT"): Row | undefined =>
  org.store.routingProtocols.under(connection).find((protocol) => protocol.type === type && !isGone(protocol));

export const subnetOf = (org: Organisation, connection: Row, family: Family): string =>
  textAt(protocolOf(org, connection, "DIRECT"), `/directIpv${family}/equinixIfaceIp`);

export const sessionOf = (org: Organisation, connection: Row, family: Family): Row =>
  rowAt(protocolOf(org, connection, "BGP"), `/bgpIpv${family}`);

export const isUp = (session: Row): boolean => at(session, "/operation/operationalStatus") === "UP";

/** Refuses a subnet that another connection on the router already uses. */
export function demandFreeSubnet(org: Organisation, router: Row, subnet: string, family: Family, own?: Row): void {
  const property = `/directIpv${family}/equinixIfaceIp`;
  demandPrefix(subnet, family, property);
  const others = (org.members.get(router) ?? [])
    .filter((member) => member !== own)
    .map((member) => subnetOf(org, member, family));
  demand(
    !others.some((other) => other && overlap(other, subnet)),
    property,
    "The subnet overlaps another on this router",
  );
}

function draftDirect(org: Organisation, body: Row, connection: Row, router: Row): Row {
  const families = FAMILIES.filter((family) => body[`directIpv${family}`]);
  demand(families.length > 0, "/directIpv4", "Give an IPv4 or an IPv6 subnet");
  for (const family of families)
    demandFreeSubnet(org, router, textAt(body, `/directIpv${family}/equinixIfaceIp`), family, connection);
  return body;
}

function draftBgp(org: Organisation, body: Row, connection: Row, existing?: Row): Row {
  demand(protocolOf(org, connection, "DIRECT"), "/type", "A DIRECT protocol must exist before BGP");
  demand(body.customerAsn, "/customerAsn", "A required value is missing");
  const sessions = FAMILIES.filter((family) => body[`bgpIpv${family}`]).map((family) => {
    const field = `bgpIpv${family}`;
    const subnet = subnetOf(org, connection, family);
    const [equinixPeerIp] = subnet.split("/");
    const peer = textAt(body, `/${field}/customerPeerIp`);
    demand(
      subnet && contains(subnet, peer) && peer !== equinixPeerIp,
      `/${field}/customerPeerIp`,
      "Must be another address in the DIRECT subnet",
    );
    const operation = at(existing, `/${field}/operation`) ?? { operationalStatus: "UNKNOWN" };
    return [field, { enabled: true, ...rowAt(body, `/${field}`), equinixPeerIp, operation }];
  });
  demand(sessions.length > 0, "/bgpIpv4", "Give an IPv4 or an IPv6 peer");
  return { ...body, ...Object.fromEntries(sessions), equinixAsn: EQUINIX_ASN };
}

/** Moves a BGP session up or down, with the event that Fabric sends for it. */
export function setSession(actor: Actor, protocol: Row, family: Family, status: "UP" | "DOWN"): void {
  const protocols = actor.org.store.routingProtocols;
  const field = `bgpIpv${family}`;
  protocols.update(protocol, {
    [field]: { operation: { operationalStatus: status, opStatusChangedAt: iso(actor.now) } },
  });
  if (actor.quiet) return;
  const state = status === "UP" ? "Established" : "Idle";
  recordEvent({ ...actor, user: undefined }, protocol, {
    type: `connection_bgpipv${family}_session.status.${state.toLowerCase()}`,
    message: `The session with ${textAt(protocol, `/${field}/customerPeerIp`)} is ${state}`,
    severity: status === "UP" ? "INFO" : "WARN",
  });
}

export const routingProtocols: Rules = {
  name: "routingProtocols",
  patches: replacing("/bgpIpv4/enabled", "/bgpIpv6/enabled"),

  draft({ org }, body, connection, existing) {
    const router = routerOf(org, connection);
    demand(router && connection.type === "IP_VC", "/type", "Only an IP_VC connection has routing protocols");
    demandSettled("connections", connection);
    demandOneOf(body.type, existing ? [existing.type] : ["DIRECT", "BGP"], "/type");
    const type = body.type === "BGP" ? "BGP" : "DIRECT";
    demand(existing || !protocolOf(org, connection, type), "/type", `The connection already has a ${type} protocol`);
    const fields =
      type === "BGP" ? draftBgp(org, body, connection, existing) : draftDirect(org, body, connection, router);
    return { ...fields, project: connection.project, connection: { uuid: connection.uuid } };
  },

  revise(_actor, next, existing) {
    for (const field of ["bgpIpv4", "bgpIpv6"].filter((each) => next[each] !== existing[each])) {
      demand(existing[field], `/${field}`, "This address family is not configured");
      demandOneOf(at(next, `/${field}/enabled`), [true, false], `/${field}/enabled`);
    }
    return next;
  },

  settle(actor, protocol, connection) {
    if (at(connection, "/operation/equinixStatus") === "PENDING_INTERFACE_CONFIGURATION") {
      touch(actor, "connections", connection, { operation: { equinixStatus: "PROVISIONED" } });
    }
    for (const family of FAMILIES.filter((each) => protocol[`bgpIpv${each}`])) {
      const session = rowAt(protocol, `/bgpIpv${family}`);
      const isAnswered =
        !actor.org.silentPeers.has(`${protocol.uuid} ${family}`) && cloudWouldPeer(actor.org, connection, protocol);
      const status = session.enabled && isAnswered ? "UP" : "DOWN";
      if (at(session, "/operation/operationalStatus") !== status) setSession(actor, protocol, family, status);
    }
  },
};

export const bgpActions: Rules = {
  name: "bgpActions",

  draft(_actor, body, protocol) {
    const [, family] = /^(?:CLEAR|RESET)_BGPIPV([46])(?:_INBOUND)?$/.exec(textAt(body, "/type")) ?? [];
    demand(family, "/type", "Unknown action");
    demand(protocol[`bgpIpv${family}`], "/type", "This address family is not configured");
    demandSettled("routingProtocols", protocol);
    return body;
  },

  settle(actor, action, protocol) {
    const family = FAMILIES.find((each) => action.type === `RESET_BGPIPV${each}`);
    if (!family || !isUp(rowAt(protocol, `/bgpIpv${family}`))) return;
    setSession(actor, protocol, family, "DOWN");
    setSession(actor, protocol, family, "UP");
  },
};
