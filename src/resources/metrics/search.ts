import { callTo } from "../../fabric/call.ts";
import type { Estate } from "../../query/estate.ts";
import { during, type TimeWindow } from "../../query/time-window.ts";
import { type Series, seriesOf } from "./model.ts";

/** The series of one subject, such as `ports/<uuid>`, by metric name. Fabric takes only one subject in a search. */
export async function readSeries(
  estate: Estate,
  subject: string,
  names: string[],
  window: TimeWindow,
  interval?: string,
): Promise<Map<string, Series>> {
  const and = [
    { property: "/subject", operator: "=", values: [`/fabric/v4/${subject}`] },
    { property: "/name", operator: "IN", values: names },
    during("/dataPoints/endDateTime", window),
    ...(interval ? [{ property: "/interval", operator: "=", values: [interval] }] : []),
  ];
  const all = await estate.scan(callTo("searchMetrics", { body: { filter: { and } } }), seriesOf);
  return new Map(all.map((series) => [series.name, series]));
}
