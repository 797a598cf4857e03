import { fakeSecret } from "../accounts.ts";
import { at, pick, type Row } from "../json.ts";
import { refreshAllTables, routerCommands } from "../resources/probes.ts";
import { type PolicyRules, routeAggregations, routeFilters } from "../resources/route-policies.ts";
import { SNAPSHOT_AGE } from "../resources/route-tables.ts";
import { bgpActions, protocolOf } from "../resources/routing-protocols.ts";
import type { Base } from "./base.ts";
import type { Builder } from "./builder.ts";
import type { NamedPairs } from "./pairs.ts";

export function addPolicy(builder: Builder, kind: PolicyRules, name: string, type: string, rules: Row[]) {
  const policy = builder.add(kind.policy, { type, name, project: builder.org.defaultProject() });
  return {
    policy,
    rules: rules.map((rule, index) => builder.add(kind.rule, { name: `rule-${index + 1}`, ...rule }, policy)),
  };
}

export function attachPolicy(
  builder: Builder,
  kind: PolicyRules,
  policy: Row,
  connection: Row,
  direction?: string,
): void {
  builder.add(kind.attachment, { ...pick(policy, "uuid", "type"), direction }, connection);
}

/** A filter that both legs of the routed pair share, and an aggregation on its primary. */
export function seedPolicies(builder: Builder, pairs: NamedPairs | undefined) {
  const filter = addPolicy(builder, routeFilters, "to-cloud", "BGP_IPv4_PREFIX_FILTER", [
    { prefix: "10.10.0.0/16" },
    { prefix: "10.30.0.0/16" },
  ]);
  const aggregation = addPolicy(builder, routeAggregations, "branch-summary", "BGP_IPv4_PREFIX_AGGREGATION", [
    { prefix: "10.30.0.0/16" },
  ]);
  if (pairs) {
    const { primary, secondary } = pairs.routed;
    for (const leg of [primary, secondary]) attachPolicy(builder, routeFilters, filter.policy, leg, "OUTBOUND");
    attachPolicy(builder, routeAggregations, aggregation.policy, primary);
  }
  return {
    routeFilter: filter.policy,
    routeFilterRule: filter.rules[0],
    routeAggregation: aggregation.policy,
    routeAggregationRule: aggregation.rules[0],
  };
}

/** Takes the snapshots of a router's tables that a user would find on arriving. */
export function refreshRouter(builder: Builder, router: Row, age = SNAPSHOT_AGE): void {
  refreshAllTables(builder.rewind(age), router);
}

/** Traces of earlier work on the named connections: a soft clear, a ping, and provider credentials. */
export function seedPastWork(builder: Builder, { named }: Base, { routed, redundant }: NamedPairs): void {
  const { org } = builder;
  const bgp = protocolOf(org, routed.primary, "BGP");
  builder.add(bgpActions, { type: "CLEAR_BGPIPV4" }, bgp);
  const request = { destination: at(bgp, "/bgpIpv4/customerPeerIp"), sourceConnection: pick(routed.primary, "uuid") };
  builder.add(
    routerCommands,
    { type: "PING_COMMAND", name: "ping-peer", project: named.router.project, request },
    named.router,
  );
  org.store.connections.update(redundant.secondary, {
    zSide: { accessPoint: { activationKey: fakeSecret("activation") } },
    additionalInfo: ["accessKey", "secretKey"].map((key) => ({ key, value: fakeSecret("aws") })),
  });
}
