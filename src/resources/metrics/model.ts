import { listAt, numberAt, textAt } from "../../util/json.ts";

export interface Series {
  name: string;
  unit?: string;
  interval?: string;
  /** Oldest first. A sample with no value is left out, and never read as 0. */
  points: { time: number; value: number }[];
  /** Fabric's own maximum, which can be of finer samples than those returned. */
  max?: number;
}

export function seriesOf(row: unknown): Series {
  const points: Series["points"] = [];
  for (const point of listAt(row, "datapoints")) {
    const value = numberAt(point, "value");
    if (value !== undefined) points.push({ time: Date.parse(textAt(point, "endDateTime") ?? ""), value });
  }
  return {
    name: textAt(row, "name") ?? "",
    unit: textAt(row, "unit"),
    interval: textAt(row, "interval"),
    points: points.sort((a, b) => a.time - b.time),
    max: numberAt(row, "summary", "max"),
  };
}

export const valuesOf = (points: Series["points"]) => points.map(({ value }) => value);

/** By nearest rank, as carriers bill: the least sample that `percent` of them do not exceed. */
export function percentile(values: readonly number[], percent: number): number | undefined {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil((percent * values.length) / 100) - 1)];
}
