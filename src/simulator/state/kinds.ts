import type { Row } from "../json.ts";

/** The fields that a row shows at each stage of its life. Without `deleted`, a deleted row disappears. */
interface Stages {
  creating?: Row;
  ready: Row;
  updating?: Row;
  deleting?: Row;
  deleted?: Row;
}

export interface Kind {
  /** The URL segment, where it is not the collection's name. */
  path?: string;
  /** The identifying field, where it is not `uuid`. */
  id?: string;
  /** Rows live under a row of another collection. */
  nested?: boolean;
  /** Fabric spells `changeLog` in lower case on some resources. */
  log?: "changelog";
  stages?: Stages;
  /** The status and code for an unknown id, where they are not the general 404. */
  missing?: [status: number, code: string];
  /** The code for a write that arrives while the last one is still under way. */
  busy?: string;
  /** The resource's name in event types. */
  event?: string;
  /** The fields of its change log, where that lacks some. With none, it has no log. */
  stamps?: string[];
  /** What its change types start with. With `history`, the row's own `type` when this is absent. */
  change?: string;
  /** Changes can be listed afterwards. The row then only links to its latest, and does not show how that went. */
  history?: boolean;
  /** A change repeats its patch as a list, even of one operation. With "fields", a creation repeats its body too. */
  repeats?: "operations" | "fields";
}

const provisioned: Stages = {
  creating: { state: "PROVISIONING" },
  ready: { state: "PROVISIONED" },
  updating: { state: "REPROVISIONING" },
  deleting: { state: "DEPROVISIONING" },
  deleted: { state: "DEPROVISIONED" },
};
const attached: Stages = {
  creating: { attachmentStatus: "ATTACHING" },
  ready: { attachmentStatus: "ATTACHED" },
  deleting: { attachmentStatus: "DETACHING" },
};
const performed: Stages = { creating: { state: "PENDING" }, ready: { state: "SUCCEEDED" } };
const active = (creating: string): Stages => ({
  creating: { state: creating },
  ready: { state: "ACTIVE" },
  deleted: { state: "DELETED" },
});
const stage = (state: string, equinixStatus: string): Row => ({ state, operation: { equinixStatus } });

const nested = true;
const history = true;
const log = "changelog";

const kinds = {
  connections: {
    log,
    event: "connection",
    change: "CONNECTION",
    missing: [400, "EQ-3142519"],
    busy: "EQ-3142510",
    stages: {
      creating: stage("PROVISIONING", "PROVISIONING"),
      ready: stage("ACTIVE", "PROVISIONED"),
      deleting: stage("DEPROVISIONING", "DEPROVISIONING"),
      deleted: stage("DEPROVISIONED", "DEPROVISIONED"),
    },
  },
  connectionActions: { nested, path: "actions" },
  ports: { event: "port", change: "PORT", stages: active("PROVISIONING") },
  vlans: { nested, path: "linkProtocols" },
  routers: { event: "router", change: "ROUTER", repeats: "operations", stages: provisioned },
  routerActions: { nested, event: "router_action", path: "actions", stages: performed },
  routerCommands: { nested, event: "router_command", path: "commands", stages: performed },
  networks: {
    history,
    event: "network",
    change: "NETWORK",
    repeats: "operations",
    stages: {
      creating: stage("INACTIVE", "PROVISIONING"),
      ready: stage("ACTIVE", "PROVISIONED"),
      deleted: stage("DELETED", "DEPROVISIONED"),
    },
  },
  serviceTokens: {
    event: "service_token",
    missing: [400, "EQ-3034016"],
    stages: { ready: { state: "INACTIVE" }, deleted: { state: "DELETED" } },
  },
  serviceProfiles: { stages: active("ACTIVE") },
  environments: { nested },
  routingProtocols: {
    nested,
    log,
    history,
    event: "connection_routing_protocol",
    change: "ROUTING_PROTOCOL",
    stages: provisioned,
  },
  bgpActions: { nested, log, event: "routing_protocol_action", path: "actions", stages: performed },
  routeFilters: { log, history, repeats: "fields", event: "route_filter", stages: provisioned },
  routeFilterRules: { nested, log, history, repeats: "fields", event: "route_filter_rule", stages: provisioned },
  routeFilterAttachments: { nested, event: "connection_route_filter", path: "routeFilters", stages: attached },
  routeAggregations: { history, repeats: "fields", event: "route_aggregation", stages: provisioned },
  routeAggregationRules: { nested, history, event: "route_aggregation_rule", stages: provisioned },
  routeAggregationAttachments: {
    nested,
    event: "connection_route_aggregation",
    path: "routeAggregations",
    stages: attached,
  },
  changes: { nested },
  streams: { stages: provisioned },
  streamAssets: { nested, stamps: [], stages: attached },
  streamSubscriptions: { nested, path: "subscriptions", stages: provisioned },
  alertRules: { nested, stages: { ready: { state: "ACTIVE" } } },
  cloudEvents: { id: "id" },
  notifications: { id: "id" },
  metros: { id: "code" },
  projects: { id: "projectId" },
  routerPackages: { id: "code" },
  portPackages: { id: "code" },
  timeServicePackages: { id: "code", log },
  interconnectPackages: { id: "code" },
  timeServices: { stages: provisioned },
  internetAccessServices: { event: "internet_access", stages: { ...provisioned, updating: provisioned.creating } },
  ipBlocks: { stamps: ["createdDateTime", "updatedDateTime"], stages: active("PENDING") },
  asns: { stages: { ...provisioned, updating: provisioned.creating } },
  crossConnects: { stages: provisioned },
  crossConnectActions: { nested, path: "actions" },
  crossConnectAttachments: { nested, path: "attachments" },
  crossConnectNotes: { nested, path: "notes" },
  crossConnectBookings: { nested, path: "schedules" },
  crossConnectServices: { nested, path: "services" },
  crossConnectSchedules: {},
  exchangeServices: { log, stages: provisioned },
  interconnects: { stages: provisioned },
  opticalConnects: { stages: provisioned },
  gateways: { stages: provisioned },
  marketplaceSubscriptions: { log, stages: active("ACTIVE") },
  companyProfiles: { stages: provisioned },
  companyServiceProfiles: { nested, path: "serviceProfiles", stamps: [] },
  companyTags: { nested, path: "tags" },
  companyPrivateServices: { nested, path: "privateServices", stamps: [] },
  tags: {},
  logos: { stamps: [] },
  loas: {},
  loaActions: { nested, path: "actions" },
  loaConsumers: { nested, path: "consumers" },
  loaNotes: { nested, path: "notes", stamps: ["createdDateTime"] },
  appDomains: { stages: { ...provisioned, creating: { state: "PENDING_VERIFICATION" }, updating: undefined } },
  appLinks: { stages: provisioned },
  appServices: { stages: provisioned },
  appSubscriptions: { stages: provisioned },
  appDomainAttachments: { nested, path: "appDomains", stages: attached },
  appServiceAttachments: { nested, path: "appServices", stages: attached },
  devices: {},
  deviceTypes: { id: "deviceTypeCode" },
  deviceLinks: {},
  deviceBackups: {},
  aclTemplates: {},
  publicKeys: {},
} satisfies Record<string, Kind>;

export type CollectionName = keyof typeof kinds;

export const KINDS: Record<CollectionName, Kind> = kinds;

export const isCollectionName = (name: string): name is CollectionName => Object.hasOwn(KINDS, name);

/** Builds one value for each collection. */
export function forEachKind<T>(build: (name: CollectionName) => T): Record<CollectionName, T> {
  const entries = Object.keys(KINDS)
    .filter(isCollectionName)
    .map((name) => [name, build(name)]);
  return Object.fromEntries(entries);
}
