import { fakeSecret } from "../accounts.ts";
import { at, pick, type Row, rowAt, textAt } from "../json.ts";
import { connections } from "../resources/connections.ts";
import { ports } from "../resources/ports.ts";
import { metroOfProfile, providerOf } from "../resources/providers.ts";
import { routers } from "../resources/routers.ts";
import { routingProtocols } from "../resources/routing-protocols.ts";
import { DAY } from "../state/clock.ts";
import { create, type Rules } from "../state/lifecycle.ts";
import { type Actor, instantActor, type Organisation } from "../state/organisation.ts";

export const NOTIFICATIONS = [{ type: "ALL", emails: ["noc@example.com"] }];

export interface Order {
  name: string;
  bandwidth: number;
  /** A port or router. */
  from: Row;
  /** A port, profile, network or service token. */
  to: Row;
  /** Where a profile is met, when that is not the A side's metro. */
  metro?: string;
  /** The connection that this one backs up. */
  primary?: Row;
  termLength?: number;
}

export const metroOf = (asset: Row): string => textAt(asset, "/location/metroCode") || textAt(asset, "/metroCode");

interface Routing {
  ipv6?: boolean;
  bgp?: boolean;
  bfd?: boolean;
  asn?: number;
}

/** Builds the estate through the rules that the API applies, so that seeded rows and ordered rows agree. */
export class Builder {
  actor: Actor;
  readonly #nextSlot = new Map<Row, number>();

  constructor(
    readonly org: Organisation,
    private readonly user: string,
  ) {
    this.actor = this.rewind(400 * DAY);
  }

  /** What is built from here on was built this long before the start. */
  rewind(ms: number): Actor {
    this.actor = instantActor(this.org, this.org.startedAt - ms, { user: this.user, quiet: true });
    return this.actor;
  }

  /** An actor in the past whose doings leave cloud events. Without a user it is Equinix's systems. */
  ago(ms: number, user?: string): Actor {
    return instantActor(this.org, this.org.startedAt - ms, { user });
  }

  add(rules: Rules, body: Row, parent?: Row): Row {
    return create(this.actor, rules, body, parent);
  }

  port(name: string, metroCode: string, project: Row, fields: Row = {}): Row {
    return this.add(ports, {
      type: "XF_PORT",
      name,
      physicalPortsSpeed: 100_000,
      physicalPortsType: "100GBASE_LR4",
      connectivitySourceType: "COLO",
      encapsulation: { type: "DOT1Q", tagProtocolId: "0x8100" },
      location: { metroCode },
      account: this.org.customer.account,
      project,
      ...fields,
    });
  }

  router(name: string, metroCode: string, project: Row, code = "STANDARD", termLength = 1): Row {
    const { account } = this.org.customer;
    const body = { type: "XF_ROUTER", name, location: { metroCode }, package: { code }, order: { termLength } };
    return this.add(routers, { ...body, project, account, notifications: NOTIFICATIONS });
  }

  /** A connection whose provider has accepted it. One from a router still lacks its routing. */
  connect({ name, bandwidth, from, to, metro = metroOf(from), primary, termLength = 1 }: Order): Row {
    const routed = from.type === "XF_ROUTER";
    return this.add(connections, {
      type: to.scope ? `${to.type}_VC` : routed ? "IP_VC" : "EVPL_VC",
      name,
      bandwidth,
      order: { termLength },
      notifications: NOTIFICATIONS,
      redundancy: primary && { priority: "SECONDARY", group: at(primary, "/redundancy/group") },
      aSide: { accessPoint: this.#accessPoint(from, metro) },
      zSide:
        to.type === "VC_TOKEN" ? { serviceToken: pick(to, "uuid") } : { accessPoint: this.#accessPoint(to, metro) },
    });
  }

  /** Gives a router's connection its subnets and, unless `bgp` is false, a session in each family. */
  route(connection: Row, { ipv6 = false, bgp = true, bfd = false, asn }: Routing = {}): Row {
    const slot = this.#slot(this.org.get("routers", at(connection, "/aSide/accessPoint/router/uuid"))) + 1;
    const [v4, v6] = [`169.254.${slot}.`, `2001:db8:ffff:${slot}::`];
    const directIpv6 = ipv6 ? { directIpv6: { equinixIfaceIp: `${v6}1/126` } } : {};
    const bgpIpv6 = ipv6 ? { bgpIpv6: { customerPeerIp: `${v6}2` } } : {};
    this.add(
      routingProtocols,
      { type: "DIRECT", name: "direct", directIpv4: { equinixIfaceIp: `${v4}1/30` }, ...directIpv6 },
      connection,
    );
    if (!bgp) return connection;
    const peering = {
      customerAsn: asn ?? 65_000 + slot,
      bgpAuthKey: fakeSecret("bgp"),
      bfd: bfd ? { enabled: true, interval: "100" } : { enabled: false },
      asOverrideEnabled: false,
    };
    this.add(
      routingProtocols,
      { type: "BGP", name: "bgp", bgpIpv4: { customerPeerIp: `${v4}2` }, ...bgpIpv6, ...peering },
      connection,
    );
    return connection;
  }

  /** 0, 1, 2, … for each asset: its next VLAN or subnet. */
  #slot(asset: Row): number {
    const slot = this.#nextSlot.get(asset) ?? 0;
    this.#nextSlot.set(asset, slot + 1);
    return slot;
  }

  #accessPoint(asset: Row, metroCode: string): Row {
    const reference = pick(asset, "uuid");
    if (asset.type === "XF_ROUTER") return { type: "CLOUD_ROUTER", router: reference };
    if (asset.type === "XF_PORT")
      return { type: "COLO", port: reference, linkProtocol: { type: "DOT1Q", vlanTag: 2100 + this.#slot(asset) } };
    if (asset.scope) return { type: "NETWORK", network: reference };

    const point: Row = { type: "SP", profile: reference, location: { metroCode } };
    const needs = providerOf(asset)?.needs;
    if (needs) point.authenticationKey = fakeSecret("provider");
    if (needs === "peeringType") point.peeringType = "PRIVATE";
    if (needs === "sellerRegion")
      [point.sellerRegion] = Object.keys(rowAt(metroOfProfile(asset, metroCode), "/sellerRegions"));
    return point;
  }
}
