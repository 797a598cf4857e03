import { type Call, type OperationId, operationOf } from "../fabric/catalogue.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { at, listAt, textAt } from "../util/json.ts";
import { leavesOf } from "../util/walk-json.ts";

interface Allowance {
  /** For an action endpoint: the values of `type` that may be sent. */
  actions?: readonly string[];
  /** For a PATCH: the `op path` pairs that may be sent. */
  patches?: readonly string[];
}

export const BGP_ACTIONS = [
  "CLEAR_BGPIPV4",
  "CLEAR_BGPIPV6",
  "CLEAR_BGPIPV4_INBOUND",
  "CLEAR_BGPIPV6_INBOUND",
  "RESET_BGPIPV4",
  "RESET_BGPIPV6",
] as const;

// The others delete, cancel or reject, or have no documented effect.
export const CONNECTION_ACTIONS = [
  "CONNECTION_CREATION_RETRY",
  "CONNECTION_CREATION_ACCEPTANCE",
  "CONNECTION_UPDATE_ACCEPTANCE",
  "ACCEPT_HOSTED_CONNECTION",
  "CONNECTION_PROVIDER_STATUS_REQUEST",
  "CONNECTION_PROVIDER_BANDWIDTH_REQUEST",
] as const;

const patching = (replaced: string, added = ""): Allowance => ({
  patches: Object.entries({ replace: replaced, add: added }).flatMap(([op, paths]) =>
    paths.split(" ").flatMap((path) => (path ? `${op} ${path}` : [])),
  ),
});

/** Every write that can leave this server. Actions and patches are listed too, since some of those delete. */
export const ALLOWED_WRITES: Partial<Record<OperationId, Allowance>> = {
  createConnection: {},
  updateConnectionByUuid: patching(
    "/name /bandwidth /notifications /order/termLength /aSide/accessPoint /aSide/accessPoint/port/uuid /aSide/accessPoint/linkProtocols",
  ),
  createConnectionAction: { actions: CONNECTION_ACTIONS },

  createPort: {},
  updatePortByUuid: patching("/name /encapsulation /lagEnabled"),
  addToLag: {},

  createNetwork: {},
  updateNetworkByUuid: patching("/name /notifications"),

  createServiceToken: {},
  updateServiceTokenByUuid: patching(
    "/name /description /expirationDateTime /notifications/emails /connection/bandwidthLimit /connection/supportedBandwidths",
  ),

  createCloudRouter: {},
  updateCloudRouterByUuid: patching("/name /package/code /notifications /order/termLength"),

  createConnectionRoutingProtocol: {},
  patchConnectionRoutingProtocolByUuid: patching("/bgpIpv4/enabled /bgpIpv6/enabled"),
  replaceConnectionRoutingProtocolByUuid: {},
  postConnectionRoutingProtocolBgpActionByUuid: { actions: BGP_ACTIONS },

  createRouteFilter: {},
  patchRouteFilterByUuid: patching("/name /description"),
  createRouteFilterRule: {},
  createRouteFilterRulesInBulk: {},
  patchRouteFilterRuleByUuid: patching("/name /prefix /prefixMatch"),
  attachConnectionRouteFilter: {},
  detachConnectionRouteFilter: {},

  createRouteAggregation: {},
  patchRouteAggregationByUuid: patching("/name"),
  createRouteAggregationRule: {},
  createRouteAggregationRulesInBulk: {},
  patchRouteAggregationRuleByUuid: patching("/name /prefix"),
  attachConnectionRouteAggregation: {},
  detachConnectionRouteAggregation: {},

  createStreams: {},
  updateStreamByUuid: {},
  // Named update and delete, these attach and detach. The catalogue holds `asset` to its list.
  updateStreamAssetByUuid: {},
  deleteStreamAssetByUuid: {},
  // It detaches the interfaces that it leaves out, so its change type always repeats them.
  updateStreamDevice: {},
  createStreamSubscriptions: {},
  updateStreamSubscriptionByUuid: {},
  createStreamAlertRules: {},
  updateStreamAlertRuleByUuid: {},

  createServiceProfile: {},
  // A profile's ports, devices and metros change only by a replace, which checks that none is left out.
  updateServiceProfileByUuid: patching("/name /description /visibility /tags /allowedEmails /notifications", "/tags"),
  putServiceProfileByUuid: {},

  createAppDomain: {},
  updateAppDomainByUuid: patching("/description"),
  createAppLink: {},
  updateAppLinkByUuid: patching("/name /description /bandwidth /ipv4Address"),
  attachAppDomainToAppLink: {},
  detachAppDomainFromAppLink: {},
  attachAppServiceToAppLink: {},
  updateAppServiceAttachmentToAppLink: patching("/destinationIp"),
  detachAppServiceFromAppLink: {},
  createAppService: {},
  updateAppServiceByUuid: patching("/name /description", "/sourceDomains"),
  createAppSubscription: {},
  updateAppSubscriptionByUuid: patching("/target/geoScope /target/prioritization", "/source/ipSubnets"),

  createEiaService: {},
  patchEiaService: patching(
    "/bandwidth /bandwidthCommit /order/purchaseOrderNumber",
    "/routingProtocol/customerRoutes",
  ),
  submitIpBlock: {},
  createAsn: {},
  patchAsnById: patching("/ownershipChallengeDetails/signature"),
};

export function refused(what: string): Failure {
  const message = `${what} is not among the writes that this server sends. It never deletes or cancels.`;
  return new Failure("refused_by_policy", message, { next: "Do it in the Equinix portal." });
}

/** The last word on every compiled request, whichever change type made it. */
export function assertAllowed({ operation, body }: Call): void {
  const allowance = ALLOWED_WRITES[operation];
  if (!allowance) throw refused(operation);
  const { method, path } = operationOf(operation);
  const action = textAt(body, "type") ?? "";
  if (path.endsWith("/actions") && !allowance.actions?.includes(action)) throw refused(`The action ${quoted(action)}`);
  if (method !== "PATCH") return;
  if (listAt(body).length === 0) throw refused("A patch that is not a list of operations");
  for (const patch of listAt(body)) {
    const pair = `${textAt(patch, "op")} ${textAt(patch, "path")}`;
    if (!allowance.patches?.includes(pair)) throw refused(`The patch ${quoted(pair)}`);
    // An empty value removes what was there just as well.
    const isEmpty = [...leavesOf(at(patch, "value"))].every(([, leaf]) => typeof leaf === "object");
    if (isEmpty) throw refused(`The patch ${quoted(pair)} with an empty value`);
  }
}
