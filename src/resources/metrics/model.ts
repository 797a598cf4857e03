import type * as Reply from "../../fabric/generated/replies.ts";
import { asList, asNumber, asText } from "../../fabric/reply.ts";

export const DIRECTIONS = ["rx", "tx"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** The kinds of resource that Fabric measures traffic on. */
export type LinkKind = "connection" | "port";

/** Usage is in bit/s, and utilization in percent of the bandwidth. */
export const usageMetric = (kind: string, direction: Direction, inPercent = false) =>
  `equinix.fabric.${kind}.bandwidth_${direction}.${inPercent ? "utilization" : "usage"}`;

export const usageMetrics = (kind: LinkKind) => DIRECTIONS.map((direction) => usageMetric(kind, direction));

const COUNTERS = {
  connection: ["packets_dropped_*_aside_rateexceeded", "packets_dropped_*_zside_rateexceeded"],
  port: ["packets_dropped_*", "packets_erred_*"],
};

/** The counts of dropped and erred packets, in both directions. */
export const counterMetrics = (kind: LinkKind) =>
  COUNTERS[kind].flatMap((name) =>
    DIRECTIONS.map((direction) => `equinix.fabric.${kind}.${name.replace("*", direction)}.count`),
  );

export interface Series {
  name: string;
  unit?: string;
  interval?: string;
  /** Oldest first. A sample with no value is left out, and never read as 0. */
  points: { time: number; value: number }[];
  /** Fabric's own maximum, which can be of finer samples than those returned. */
  max?: number;
}

/** The document declares `summary` as text, and Fabric sends an object. */
type MetricRow = Omit<Reply.Metric, "summary"> & { summary?: Reply.Scalar | { max?: Reply.Scalar } };

export function seriesOf(row: MetricRow): Series {
  const points: Series["points"] = [];
  for (const point of asList(row.datapoints)) {
    const value = asNumber(point.value);
    if (value !== undefined) points.push({ time: Date.parse(asText(point.endDateTime) ?? ""), value });
  }
  return {
    name: asText(row.name) ?? "",
    unit: asText(row.unit),
    interval: asText(row.interval),
    points: points.sort((a, b) => a.time - b.time),
    max: typeof row.summary === "object" ? asNumber(row.summary?.max) : undefined,
  };
}

export const usageSeriesIn = (all: Series[], direction: Direction) =>
  all.find(({ name }) => name.endsWith(`.bandwidth_${direction}.usage`));

export const valuesOf = (points: Series["points"]) => points.map(({ value }) => value);

/** By nearest rank, as carriers bill: the least sample that `percent` of them do not exceed. */
export function percentile(values: readonly number[], percent: number): number | undefined {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil((percent * values.length) / 100) - 1)];
}
