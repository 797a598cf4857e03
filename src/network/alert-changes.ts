// The changes that close a gap in a link's monitoring. Findings suggest them, and recipes make steps of them.
import { changeRequest } from "../resources/change-request.ts";
import { DIRECTIONS, type Direction, usageMetric } from "../resources/metrics/model.ts";
import type { AlertRule } from "../resources/streams/alert-rules.ts";
import type { NonEmpty } from "../util/lists.ts";
import type { MonitoredLink } from "./alert-coverage.ts";
import { HOT_SHARE } from "./traffic.ts";

/** Where an alert warns unless somebody says otherwise: where a link counts as hot. */
export const USUAL_PERCENT = 100 * HOT_SHARE;

export const criticalPercentFor = (percent: number) => (percent + 100) / 2;

/** The thresholds for a rule that is to warn at this percentage of a link, in the rule's own unit. */
export function thresholdsAt(percent: number, { inPercent }: Pick<AlertRule, "inPercent">, bandwidthMbps = 0) {
  const inUnit = (share: number) => (inPercent ? share : Math.round(share * bandwidthMbps * 1e4));
  return [
    { level: "warning", value: inUnit(percent) },
    { level: "critical", value: inUnit(criticalPercentFor(percent)) },
  ];
}

function thresholdFields(thresholds: AlertRule["thresholds"]) {
  const at = (name: string) => thresholds.find(({ level }) => level === name)?.value;
  return { warning_threshold: at("warning"), critical_threshold: at("critical") };
}

/** Whether a change to the rule would reach no other link than these. */
export const watchesOnly = ({ resources }: AlertRule, links: { uuid: string }[]) =>
  resources.every((resource) => links.some(({ uuid }) => resource.toLowerCase().endsWith(uuid.toLowerCase())));

export const attachToStream = (stream_uuid: string, { uuid, kind }: MonitoredLink) =>
  changeRequest("stream_asset_attach", {
    stream_uuid,
    asset_type: `${kind}s`,
    asset_uuid: uuid,
    metrics_enabled: kind !== "router",
  });

export const updateRule = (
  stream_uuid: string,
  { uuid }: AlertRule,
  { enabled, thresholds = [] }: Partial<Pick<AlertRule, "enabled" | "thresholds">>,
) => changeRequest("alert_rule_update", { stream_uuid, uuid, enabled, ...thresholdFields(thresholds) });

/** One rule for links of one kind. It is in percent, so it fits links of any size and outlasts a resize. */
export function createRule(stream_uuid: string, links: NonEmpty<MonitoredLink>, percent: number, ways: Direction[]) {
  const [{ kind, uuid: firstUuid }] = links;
  return changeRequest("alert_rule_create", {
    stream_uuid,
    name: ["usage", ...(ways.length < DIRECTIONS.length ? ways : []), percent, firstUuid.slice(0, 8)].join("-"),
    metrics: ways.map((direction) => usageMetric(kind, direction, true)),
    assets: links.map(({ uuid }) => ({ type: `${kind}s` as const, uuid })),
    method: "THRESHOLD",
    window: "PT15M",
    operand: "ABOVE",
    ...thresholdFields(thresholdsAt(percent, { inPercent: true })),
  });
}
