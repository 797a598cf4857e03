import type * as Reply from "../../fabric/generated/replies.ts";
import { asNumber, asText, asTexts } from "../../fabric/reply.ts";
import { phaseOf } from "../../fabric/status.ts";
import { itemOf } from "../../query/item.ts";
import { defined } from "../../util/lists.ts";
import { DIRECTIONS, type Direction, usageMetric } from "../metrics/model.ts";
import { anySelects } from "./model.ts";

export type AlertRule = ReturnType<typeof alertRuleOf>;

/** Reads a rule from Fabric's reply, or from the body of a request, which has the same fields. */
export function alertRuleOf(row: Reply.StreamAlertRule) {
  const method = row.detectionMethod;
  const levels = { warning: asNumber(method?.warningThreshold), critical: asNumber(method?.criticalThreshold) };
  const metrics = asTexts(row.metricSelector?.include);
  return Object.assign(itemOf(row), {
    enabled: row.enabled !== false && phaseOf(asText(row.state)) !== "inactive",
    /** Selectors of metric names. */
    metrics,
    /** Selectors of assets' addresses. */
    resources: asTexts(row.resourceSelector?.include),
    /** THRESHOLD or OUTLIER. */
    method: asText(method?.type),
    firesBelow: method?.operand === "BELOW",
    /** In the metric's own unit. */
    thresholds: defined(
      Object.entries(levels).map(([level, value]) => (value === undefined ? value : { level, value })),
    ),
    /** It watches utilization in percent, and not usage in bit/s. */
    inPercent: metrics.some((metric) => /\.utilization$/i.test(metric)),
  });
}

/** The directions in which a rule watches the traffic of a connection or a port. */
export const directionsWatched = ({ metrics, inPercent }: AlertRule, kind: string): Direction[] =>
  DIRECTIONS.filter((direction) => anySelects(metrics, usageMetric(kind, direction, inPercent)));

/** The traffic at which a usage rule first fires on a link of this size. A rule that looks for outliers has none. */
export function thresholdMbpsOf({ method, thresholds, inPercent }: AlertRule, bandwidthMbps: number | undefined) {
  if (method === "OUTLIER" || thresholds.length === 0) return undefined;
  const lowest = Math.min(...thresholds.map(({ value }) => value));
  if (!inPercent) return lowest / 1e6;
  return bandwidthMbps ? (lowest * bandwidthMbps) / 100 : undefined;
}
