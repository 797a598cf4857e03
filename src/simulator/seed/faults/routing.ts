import { SIMULATED_ACCOUNTS } from "../../accounts.ts";
import type { Row } from "../../json.ts";
import type { Family } from "../../resources/addresses.ts";
import { routerOf } from "../../resources/connections.ts";
import { routeFilters } from "../../resources/route-policies.ts";
import { protocolOf, setSession } from "../../resources/routing-protocols.ts";
import { DAY, HOUR, MINUTE } from "../../state/clock.ts";
import { create } from "../../state/lifecycle.ts";
import type { Builder } from "../builder.ts";
import { addPolicy, attachPolicy, type seedPolicies } from "../routing.ts";
import type { Flawed } from "./resilience.ts";
import type { Truth } from "./truth.ts";

export function plantBgpFaults(builder: Builder, { oneRouter, onePort, london, routed }: Flawed, truth: Truth): void {
  const protocols = builder.org.store.routingProtocols;
  const bgp = (connection: Row): Row => protocolOf(builder.org, connection, "BGP") ?? {};
  const move = (connection: Row, family: Family, status: "UP" | "DOWN", ago: number) =>
    setSession(builder.ago(ago), bgp(connection), family, status);
  const { primary, secondary } = oneRouter;

  move(primary, 4, "DOWN", 5 * HOUR);
  truth.plant("bgp", "bgp_down", primary, { family: 4, partnerUp: true });
  move(secondary, 6, "DOWN", 9 * HOUR);
  truth.plant("bgp", "bgp_down", secondary, { family: 6, partnerUp: false });
  for (const [index, minutes] of [12, 10, 7, 5, 3, 1].entries())
    move(secondary, 4, index % 2 ? "UP" : "DOWN", minutes * MINUTE);
  truth.plant("bgp", "bgp_flapping", secondary, { family: 4, events: 6 });
  protocols.update(bgp(london.primary), {
    bgpIpv4: { operation: { operationalStatus: "UNKNOWN", opStatusChangedAt: undefined } },
  });
  truth.plant("bgp", "bgp_unknown", london.primary, { family: 4 });

  move(primary, 6, "DOWN", 20 * DAY);
  protocols.update(bgp(primary), { bgpIpv6: { enabled: false } });
  truth.decoy("bgp", "bgp_disabled", primary, { family: 6 });
  truth.decoy("bgp", "direct_only", onePort.primary);
  move(routed.secondary, 4, "DOWN", 30 * HOUR);
  move(routed.secondary, 4, "UP", 30 * HOUR - MINUTE);
  truth.decoy("bgp", "old_bounce", routed.secondary, { family: 4 });

  const bfd = { enabled: true, interval: "100" };
  protocols.update(bgp(london.primary), { bfd, bgpAuthKey: undefined });
  truth.plant("sessions", "no_key", london.primary);
  truth.plant("sessions", "no_bfd", routed.primary);
  protocols.update(bgp(routed.secondary), { bfd });
  truth.decoy("sessions", "bfd_and_key", routed.secondary);

  // Link-local addresses repeat from router to router. These do not, and one is the start of the other's text.
  const renumber = (connection: Row, host: number) => {
    const [equinixPeerIp, address] = [`198.51.100.${host - 1}`, `198.51.100.${host}`];
    protocols.update(protocolOf(builder.org, connection, "DIRECT") ?? {}, {
      directIpv4: { equinixIfaceIp: `${equinixPeerIp}/30` },
    });
    protocols.update(bgp(connection), { bgpIpv4: { customerPeerIp: address, equinixPeerIp } });
    return { address };
  };
  truth.plant("addresses", "peer_address", london.primary, renumber(london.primary, 2));
  truth.decoy("addresses", "similar_address", onePort.secondary, renumber(onePort.secondary, 22));
}

/** Head office announces prefixes to the named router, and each meets a different fate on its way to the cloud. */
export function plantRouteFaults(
  builder: Builder,
  flawed: Flawed,
  policies: ReturnType<typeof seedPolicies>,
  truth: Truth,
): void {
  const { org } = builder;
  const { single: office, oneRouter, labRouter } = flawed;
  const cloud = flawed.routed.primary;
  builder.rewind(60 * DAY);
  org.announcements.set(office, [
    "10.10.0.0/16",
    "10.20.0.0/16",
    "10.30.1.0/24",
    "10.30.2.0/24",
    "172.16.5.0/24",
    "2001:db8:10::/48",
    "2001:db8:20::/48",
  ]);

  const inbound = addPolicy(builder, routeFilters, "from-head-office", "BGP_IPv4_PREFIX_FILTER", [
    { prefix: "10.0.0.0/8" },
  ]).policy;
  attachPolicy(builder, routeFilters, inbound, office, "INBOUND");
  const exactRule = { name: "lab-range", prefix: "172.16.0.0/16", prefixMatch: "exact" };
  const rule = create(builder.ago(50 * HOUR, SIMULATED_ACCOUNTS.admin.userName), routeFilters.rule, exactRule, inbound);
  const outbound6 = addPolicy(builder, routeFilters, "to-cloud-v6", "BGP_IPv6_PREFIX_FILTER", [
    { prefix: "2001:db8:10::/48" },
  ]).policy;
  attachPolicy(builder, routeFilters, outbound6, cloud, "OUTBOUND");

  const from = office.uuid;
  truth.plant("routes", "filtered_outbound", cloud, {
    prefix: "10.20.0.0/16",
    from,
    filter: policies.routeFilter.uuid,
  });
  truth.plant("routes", "filtered_outbound", cloud, { prefix: "2001:db8:20::/48", from, filter: outbound6.uuid });
  truth.plant("routes", "filtered_inbound", office, {
    prefix: "172.16.5.0/24",
    filter: inbound.uuid,
    nearestRule: rule.uuid,
  });
  truth.plant("routes", "aggregated", cloud, {
    prefix: "10.30.1.0/24",
    from,
    aggregate: "10.30.0.0/16",
    aggregation: policies.routeAggregation.uuid,
  });
  // Head office is on the primary's router alone, so the secondary has none of its prefixes to advertise.
  truth.plant("resilience", "partner_lacks_routes", cloud, {
    secondary: flawed.routed.secondary.uuid,
    prefixes: ["10.10.0.0/16", "10.30.0.0/16", "2001:db8:10::/48"],
  });
  truth.decoy("routes", "advertised", cloud, { prefix: "10.10.0.0/16", from });
  truth.decoy("routes", "advertised", cloud, { prefix: "2001:db8:10::/48", from });
  truth.decoy("routes", "not_sent_back", office, { prefix: "10.10.0.0/16" });

  org.announcements.set(
    oneRouter.secondary,
    Array.from({ length: 60 }, (_, index) => `10.60.${index}.0/24`),
  );
  truth.plant("routes", "over_route_cap", labRouter, {
    prefix: "10.60.59.0/24",
    from: oneRouter.secondary.uuid,
    cap: 50,
  });
  truth.plant("limits", "route_limit", labRouter, { family: 4, routes: 50, limit: 50 });
  truth.decoy("limits", "routes_to_spare", routerOf(org, cloud) ?? {});
}
