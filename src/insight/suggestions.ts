import type { AlertsEnsureSpec } from "../broker/recipes/alerts-ensure.ts";
import type { RoutesAllowSpec } from "../broker/recipes/routes-allow.ts";
import type { ServiceUpgradeSpec } from "../broker/recipes/service-upgrade.ts";
import type { BodyOf } from "../fabric/call.ts";
import {
  attachToStream,
  createRule,
  thresholdsAt,
  USUAL_PERCENT,
  updateRule,
  watchesOnly,
} from "../network/alert-changes.ts";
import type { Coverage, Gap, MonitoredLink } from "../network/alert-coverage.ts";
import type { Level } from "../policy/access.ts";
import { type ChangeRequest, changeRequest, type SpecNamed } from "../resources/change-request.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import type { JsonRecord } from "../util/json.ts";
import { DAY_MS } from "../util/time.ts";

/** A change that a finding suggests. `change_type` and `spec` are the arguments of `fabric_propose_change`. */
export interface Suggestion {
  change_type: string;
  spec: JsonRecord;
  /** For a change that needs more than its type does. */
  level?: Level;
  /** For a recipe: the change types that its steps can have. The caller needs access to each. */
  uses?: ChangeRequest["change_type"][];
}

type Target = { uuid: string };

const EXTENSION_MS = 30 * DAY_MS;

export const upgradeService = ({ uuid }: Target, bandwidth_mbps: number): Suggestion => ({
  change_type: "service_upgrade",
  spec: { connection: uuid, bandwidth_mbps } satisfies ServiceUpgradeSpec,
  uses: ["connection_update", "alert_rule_update"],
});

export const drainTraffic = ({ uuid }: Target): Suggestion => ({
  change_type: "traffic_drain",
  spec: { resource: uuid },
  uses: ["routing_protocol_update"],
});

export const resize = ({ uuid }: Target, bandwidth_mbps: number) =>
  changeRequest("connection_update", { uuid, bandwidth_mbps });

export const commitToTerm = (kind: "connection" | "router", { uuid }: Target, term_months: 12) =>
  changeRequest(`${kind}_update`, { uuid, term_months });

/** `code` comes from Fabric's list of packages, and is checked when the change is proposed. */
export const changePackage = ({ uuid }: Target, code: string) =>
  changeRequest("router_update", { uuid, package: code as SpecNamed<"router_update">["package"] });

/** A retry can start billing. */
export const retryOrder = ({ uuid }: Target): Suggestion => ({
  ...changeRequest("connection_action", { uuid, type: "CONNECTION_CREATION_RETRY" }),
  level: "fabricManager",
});

export const resetBgp = (connection: Target, { protocolUuid, family }: BgpSession) =>
  changeRequest("routing_protocol_action", {
    connection_uuid: connection.uuid,
    uuid: protocolUuid,
    type: `RESET_BGPIPV${family}`,
  });

export const extendToken = ({ uuid }: Target, now: number) =>
  changeRequest("service_token_update", { uuid, expiration_date_time: new Date(now + EXTENSION_MS).toISOString() });

export const permitPrefix = (filter: Target, prefix: string) =>
  changeRequest("route_filter_rule_create", { route_filter_uuid: filter.uuid, prefix, prefix_match: "exact" });

/** Lets one more prefix pass on every leg of a service, and on no other link that shares its filter. */
export const allowPrefix = ({ uuid }: Target, direction: RoutesAllowSpec["direction"], prefix: string): Suggestion => ({
  change_type: "routes_allow",
  spec: {
    connection: uuid,
    direction,
    prefixes: [{ prefix, prefix_match: "exact" }],
    keep_existing: true,
  } satisfies RoutesAllowSpec,
  uses: ["route_filter_rules_create", "route_filter_attach"],
});

/** Gives a connection all that its alert lacks on this stream. */
export const ensureAlert = (stream: Target, { uuid }: Target, needsAttaching: boolean): Suggestion => ({
  change_type: "alerts_ensure",
  spec: { percent: USUAL_PERCENT, resource: uuid, destination: stream.uuid } satisfies AlertsEnsureSpec,
  uses: needsAttaching ? ["stream_asset_attach", "alert_rule_create"] : ["alert_rule_create"],
});

/** The change that closes a gap in a link's monitoring, unless it needs a secret or would alter another link's alert. */
export function closeGap(gap: Gap, stream: Target, link: MonitoredLink, { rule, destination, unwatched }: Coverage) {
  const stream_uuid = stream.uuid;
  if (gap === "metrics_off") return attachToStream(stream_uuid, link);
  if (gap === "destination_disabled" && destination) {
    const body = { enabled: true } satisfies Partial<BodyOf<"updateStreamSubscriptionByUuid">>;
    return changeRequest("stream_subscription_update", { stream_uuid, uuid: destination.subscription.uuid, body });
  }
  if (gap === "no_rule" || gap === "one_direction") return createRule(stream_uuid, [link], USUAL_PERCENT, unwatched);
  if (gap === "rule_disabled" && rule) return updateRule(stream_uuid, rule, { enabled: true });
  if (!gap.endsWith("_threshold") || !rule || !watchesOnly(rule, [link])) return undefined;
  return updateRule(stream_uuid, rule, { thresholds: thresholdsAt(USUAL_PERCENT, rule, link.bandwidthMbps) });
}
