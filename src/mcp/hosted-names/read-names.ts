import type { OperationId } from "../../fabric/catalogue.ts";
import type { ApiFamily } from "../../policy/toolsets.ts";

export interface NamedRead {
  operation: OperationId;
  /** Runs instead when the caller gives the one further id that it takes. */
  one?: OperationId;
  /** Argument names that do not follow from the parameter's name. */
  renamed?: Record<string, string>;
}

const onRouter = { routerId: "fcr_uuid" };

/** The read tools of Equinix's hosted server, by family. Two more are declared by themselves, in `read-tools.ts`. */
const NAMED_READS: Record<ApiFamily, Record<string, OperationId | NamedRead>> = {
  connections: { search_connections: "searchConnections", validate_connection_request: "validateConnections" },
  ports: { search_ports: "searchPorts", get_vlan_port: "getVlans" },
  routers: {
    search_routers: "searchCloudRouters",
    list_router_packages: "getCloudRouterPackages",
    search_router_commands: "searchCloudRouterCommands",
  },
  routing_protocols: {
    list_routing_protocols: "getConnectionRoutingProtocols",
    list_routing_protocol_actions: {
      operation: "getConnectionRoutingProtocolAllBgpActions",
      one: "getConnectionRoutingProtocolsBgpActionByUuid",
    },
  },
  route_filters: {
    search_route_filters: "searchRouteFilters",
    list_route_filters_for_connection: {
      operation: "getConnectionRouteFilters",
      one: "getConnectionRouteFilterByUuid",
    },
    list_route_filter_connections: "getRouteFilterConnections",
    search_route_filter_attachments_for_fcr: {
      operation: "searchCloudRouterRouteFilterAttachments",
      renamed: onRouter,
    },
    list_route_filter_changes: "getRouteFilterChanges",
    get_route_filter_change: "getRouteFilterChangeByUuid",
    list_route_filter_rules: "getRouteFilterRules",
    get_route_filter_rule: "getRouteFilterRuleByUuid",
    list_route_filter_rule_changes: "getRouteFilterRuleChanges",
    get_route_filter_rule_change: "getRouteFilterRuleChangeByUuid",
  },
  route_aggregations: {
    search_route_aggregations: "searchRouteAggregations",
    get_route_aggregation: "getRouteAggregationByUuid",
    list_route_aggregations_for_connection: {
      operation: "getConnectionRouteAggregations",
      one: "getConnectionRouteAggregationByUuid",
    },
    list_route_aggregation_connections: "getRouteAggregationConnections",
    search_route_aggregation_attachments_for_fcr: "searchCloudRouterRouteAggregationAttachments",
    list_route_aggregation_changes: "getRouteAggregationChanges",
    get_route_aggregation_change: "getRouteAggregationChangeByUuid",
    list_route_aggregation_rules: "getRouteAggregationRules",
    get_route_aggregation_rule: "getRouteAggregationRuleByUuid",
    list_route_aggregation_rule_changes: "getRouteAggregationRuleChanges",
    get_route_aggregation_rule_change: "getRouteAggregationRuleChangeByUuid",
  },
  networks: { search_networks: "searchNetworks" },
  metros: { get_metro: "getMetroByCode", list_metros: "getMetros" },
  projects: { list_projects: "getAllProjects" },
  prices: { search_prices: "searchPrices" },
  service_profiles: {
    search_service_profiles: "searchServiceProfiles",
    get_service_profile: "getServiceProfileByUuid",
    list_service_profile_metros: "getServiceProfileMetrosByUuid",
  },
  service_tokens: { search_service_tokens: "searchServiceTokens" },
  streams: {
    list_streams: "getStreams",
    search_streams: "searchStreams",
    get_stream: "getStreamByUuid",
    search_attached_assets: "searchStreamAssets",
    get_stream_attached_asset: "getStreamAssetByUuid",
    get_stream_network_edge_device: "getStreamDevice",
    list_stream_subscriptions: "getStreamSubscriptions",
    search_stream_subscriptions: "searchStreamSubscriptions",
    get_stream_subscription: "getStreamSubscriptionByUuid",
    list_stream_alert_rules: "getStreamAlertRules",
    get_stream_alert_rule: "getStreamAlertRuleByUuid",
  },
  observability: {
    search_cloud_events: "searchCloudEvents",
    search_metrics: "searchMetrics",
    list_metrics_by_metros: "getMetricByName",
  },
  applications: {
    search_application_domains: "searchAppDomains",
    get_application_domain: "getAppDomainByUuid",
    search_application_links: "searchAppLinks",
    get_application_link: "getAppLinkByUuid",
    search_application_services_attached_to_link: "searchAttachedAppServices",
    search_application_services: "searchAppServices",
    search_application_subscriptions: "searchAppSubscriptions",
  },
  company_profiles: {
    search_company_profiles: "searchCompanyProfile",
    get_company_profile: "getCompanyProfile",
    list_company_profile_service_profiles: "getCompanyProfileServiceProfiles",
  },
  internet_access: {
    search_internet_access: "searchEiaServices",
    search_asns: "searchAsns",
    get_asn: "getAsnById",
    search_ip_blocks: "searchIpBlocks",
    get_ip_block: { operation: "getIpBlock", renamed: { uuid: "ip_block_uuid" } },
  },
  network_edge: {
    list_devices: "getVirtualDevices",
    list_device_types: "getVirtualDeviceTypes",
    list_allowed_interfaces: "getAllowedInterfaces",
    list_device_links: "getDeviceLinkGroups",
    list_virtual_device_backups: "getDeviceBackups",
    list_acl_templates: "getDeviceACLTemplate",
    list_public_keys: "getPublicKeys",
    list_ne_accounts: "getAccountsWithStatus",
    list_ne_metros: "getNetworkEdgeMetros",
    get_ne_price: "retrievePrice",
  },
};

export const NAMED_READ_LIST = Object.entries(NAMED_READS).flatMap(([family, reads]) =>
  Object.entries(reads).map(([name, read]) => ({
    name,
    family: family as ApiFamily,
    ...(typeof read === "string" ? { operation: read } : read),
  })),
);

export const ROUTE_SEARCHES = {
  active: "searchCloudRouterRoutes",
  advertised: "searchConnectionAdvertisedRoutes",
  received: "searchConnectionReceivedRoutes",
} as const;

export const titleOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
