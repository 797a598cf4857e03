import { CHANGE_TYPES } from "../../src/resources/change-types.ts";
import type { Simulator } from "../../src/simulator/index.ts";
import { tokenHandle } from "../../src/util/ids.ts";
import { mapStrings } from "../../src/util/walk-json.ts";

export interface Change {
  change_type: string;
  spec: any;
}

/** Stores a settled row that nothing else uses. */
export function spare({ estate, ids }: Simulator, collection: any, fields: any): string {
  const row = { name: "spare", state: "PROVISIONED", project: { projectId: ids.projects.production }, ...fields };
  return estate.add(collection, row).uuid as string;
}

/** A Cloud Router connection with no routing yet. */
export function unroutedConnection({ estate, ids }: Simulator): string {
  const {
    uuid: _,
    href: __,
    redundancy: ___,
    ...model
  } = structuredClone(estate.get("connections", ids.routerConnection));
  const uuid = estate.add("connections", { ...model, name: "unrouted" }).uuid as string;
  return estate.update("connections", uuid, { href: `https://api.example.com/fabric/v4/connections/${uuid}` })
    .uuid as string;
}

/** For each change type, what stands for the first and second made-up id of its example. */
function subjectsIn(simulator: Simulator): Record<string, () => string[]> {
  const { ids, estate } = simulator;
  const policy = (name: string, uuid: string, rule: string) => ({
    [`${name}_create`]: () => [ids.projects.production],
    [`${name}_update`]: () => [uuid],
    [`${name}_rule_create`]: () => [uuid],
    [`${name}_rules_create`]: () => [uuid],
    [`${name}_rule_update`]: () => [uuid, rule],
    [`${name}_detach`]: () => [ids.routerConnection, uuid],
  });
  const bgp = () => [ids.routerConnection, ids.bgpProtocol];
  return {
    connection_update: () => [ids.routerConnection],
    connection_action: () => [ids.routerConnection],
    network_update: () => [ids.networks.IPWAN],
    port_update: () => [ids.port],
    lag_member_create: () => [estate.update("ports", ids.secondPort, { lagEnabled: true }).uuid as string],
    router_update: () => [ids.router],
    routing_protocol_create: () => [unroutedConnection(simulator)],
    routing_protocol_update: bgp,
    routing_protocol_action: bgp,
    ...policy("route_filter", ids.routeFilter, ids.routeFilterRule),
    ...policy("route_aggregation", ids.routeAggregation, ids.routeAggregationRule),
    route_filter_attach: () => [ids.secondRouterConnection, ids.routeFilter],
    route_aggregation_attach: () => [ids.secondRouterConnection, ids.routeAggregation],
    stream_update: () => [ids.stream],
    stream_asset_attach: () => [ids.stream, unroutedConnection(simulator)],
    stream_asset_detach: () => [ids.stream, ids.redundantPair.secondary],
    alert_rule_create: () => [ids.stream, ids.routerConnection],
    alert_rule_update: () => [ids.stream, ids.alertRule],
    stream_subscription_create: () => [ids.stream],
    stream_subscription_update: () => [ids.stream, ids.streamSubscription],
    service_profile_create: () => [ids.port],
    service_profile_update: () => [ids.ownProfile],
    service_profile_replace: () => [ids.ownProfile],
    internet_access_create: () => [ids.redundantPair.primary, ids.spareIpBlock],
    internet_access_update: () => [ids.internetAccess],
    asn_update: () => [ids.asn],
    stream_device_attach: () => [ids.stream, ids.secondVirtualDevice],
    app_domain_update: () => [ids.appDomain],
    app_link_create: () => [ids.router],
    app_link_update: () => [ids.appLink],
    app_service_update: () => [ids.appService],
    app_subscription_create: () => [ids.appLink, ids.appService],
    app_subscription_update: () => [ids.appSubscription],
    app_domain_attach: () => [ids.appLink, spare(simulator, "appDomains", { type: "APP_DOMAIN" })],
    app_service_attach: () => [ids.appLink, spare(simulator, "appServices", { type: "APP_SERVICE" })],
    app_service_attachment_update: () => [ids.appLink, ids.appService],
    app_domain_detach: () => [ids.appLink, ids.appDomain],
    app_service_detach: () => [ids.appLink, ids.appService],
  };
}

/** A change type's published example, with this simulator's ids. It may add a row for the change to act on. */
export function workingChange(simulator: Simulator, name: string): Change {
  const { ids } = simulator;
  const [first, second] = subjectsIn(simulator)[name]?.() ?? [];
  const swaps: Record<string, unknown> = {
    "11111111-0000-0000-0000-000000000000": first,
    "22222222-0000-0000-0000-000000000000": second,
    "99999999-0000-0000-0000-000000000000": ids.projects.production,
    "st-00000000000000000000": tokenHandle(ids.zSideToken),
    "100001": String(ids.accountNumber),
  };
  const { example } = CHANGE_TYPES.find((type) => type.name === name)!;
  const spec: any = mapStrings(example, (text) => swaps[text] ?? text);
  if (spec.account_number) spec.account_number = ids.accountNumber;
  return { change_type: name, spec };
}

/** One for every change type. They can all be proposed on one simulator of the default size, and confirmed in this order. */
export function workingChanges(simulator: Simulator): Change[] {
  return CHANGE_TYPES.map(({ name }) => workingChange(simulator, name));
}
