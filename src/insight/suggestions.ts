import type { SpecOf } from "../change/change-type.ts";
import type { BodyOf } from "../fabric/call.ts";
import type { Coverage, Gap, MonitoredLink } from "../network/alert-coverage.ts";
import { HOT_SHARE } from "../network/traffic.ts";
import type { Level } from "../policy/access.ts";
import type * as connections from "../resources/connections/changes.ts";
import { usageMetric } from "../resources/metrics/model.ts";
import type * as routePolicies from "../resources/route-policies/changes.ts";
import type * as routers from "../resources/routers/changes.ts";
import type * as routingProtocols from "../resources/routing-protocols/changes.ts";
import type { BgpSession } from "../resources/routing-protocols/model.ts";
import type * as serviceTokens from "../resources/service-tokens/changes.ts";
import type * as streams from "../resources/streams/changes.ts";
import type { JsonRecord } from "../util/json.ts";
import { DAY_MS } from "../util/time.ts";
import type { NoUnknownFields } from "../util/types.ts";

// Only their types are imported, so that a read does not load the change types.
type Declared = (
  | typeof connections
  | typeof routePolicies
  | typeof routers
  | typeof routingProtocols
  | typeof serviceTokens
  | typeof streams
)["CHANGES"][number];

/** A change that a finding suggests. `change_type` and `spec` are the arguments of `fabric_propose_change`. */
export interface Suggestion {
  change_type: Declared["name"];
  spec: JsonRecord;
  /** For a change that needs more than its type does. */
  level?: Level;
}

type Target = { uuid: string };

const EXTENSION_MS = 30 * DAY_MS;
const CRITICAL_SHARE = 0.9;

function proposal<Name extends Declared["name"], const Spec extends SpecOf<Declared, Name> & JsonRecord>(
  change_type: Name,
  spec: Spec & NoInfer<NoUnknownFields<Spec, SpecOf<Declared, Name>>>,
): Suggestion {
  return { change_type, spec };
}

export const resize = ({ uuid }: Target, bandwidth_mbps: number) =>
  proposal("connection_update", { uuid, bandwidth_mbps });

export const commitToTerm = (kind: "connection" | "router", { uuid }: Target, term_months: 12) =>
  proposal(`${kind}_update`, { uuid, term_months });

/** `code` comes from Fabric's list of packages, and is checked when the change is proposed. */
export const changePackage = ({ uuid }: Target, code: string) =>
  proposal("router_update", { uuid, package: code as SpecOf<Declared, "router_update">["package"] });

/** A retry can start billing. */
export const retryOrder = ({ uuid }: Target): Suggestion => ({
  ...proposal("connection_action", { uuid, type: "CONNECTION_CREATION_RETRY" }),
  level: "fabricManager",
});

export const resetBgp = (connection: Target, { protocolUuid, family }: BgpSession) =>
  proposal("routing_protocol_action", {
    connection_uuid: connection.uuid,
    uuid: protocolUuid,
    type: `RESET_BGPIPV${family}`,
  });

export const extendToken = ({ uuid }: Target, now: number) =>
  proposal("service_token_update", { uuid, expiration_date_time: new Date(now + EXTENSION_MS).toISOString() });

export const permitPrefix = (filter: Target, prefix: string) =>
  proposal("route_filter_rule_create", { route_filter_uuid: filter.uuid, prefix, prefix_match: "exact" });

export const attachToStream = (stream: Target, { uuid, kind }: MonitoredLink) =>
  proposal("stream_asset_attach", {
    stream_uuid: stream.uuid,
    asset_type: `${kind}s`,
    asset_uuid: uuid,
    metrics_enabled: kind !== "router",
  });

/** The change that closes a gap in a link's monitoring, unless it needs a secret or would alter another link's alert. */
export function closeGap(gap: Gap, stream: Target, link: MonitoredLink, { rule, destination, unwatched }: Coverage) {
  const stream_uuid = stream.uuid;
  if (gap === "metrics_off") return attachToStream(stream, link);
  if (gap === "destination_disabled" && destination) {
    const body = { enabled: true } satisfies Partial<BodyOf<"updateStreamSubscriptionByUuid">>;
    return proposal("stream_subscription_update", { stream_uuid, uuid: destination.subscription.uuid, body });
  }
  if (gap === "rule_disabled" && rule)
    return proposal("alert_rule_update", { stream_uuid, uuid: rule.uuid, enabled: true });
  if (!link.bandwidthMbps) return undefined;

  const isUpdate = gap.endsWith("_threshold") && rule?.resources.every((resource) => resource.endsWith(link.uuid));
  const full = isUpdate && rule?.inPercent ? 100 : link.bandwidthMbps * 1e6;
  const thresholds = {
    warning_threshold: Math.round(full * HOT_SHARE),
    critical_threshold: Math.round(full * CRITICAL_SHARE),
  };
  if (isUpdate && rule) return proposal("alert_rule_update", { stream_uuid, uuid: rule.uuid, ...thresholds });
  if (gap !== "no_rule" && gap !== "one_direction") return undefined;
  return proposal("alert_rule_create", {
    stream_uuid,
    name: ["usage", ...unwatched, link.uuid.slice(0, 8)].join("-"),
    metrics: unwatched.map((direction) => usageMetric(link.kind, direction)),
    assets: [{ type: `${link.kind}s`, uuid: link.uuid }],
    method: "THRESHOLD",
    window: "PT15M",
    operand: "ABOVE",
    ...thresholds,
  });
}
