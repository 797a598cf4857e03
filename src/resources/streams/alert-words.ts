// An alert rule's numbers with their units. Fabric gives each threshold in its metric's unit, and does not say which.
import type * as Reply from "../../fabric/generated/replies.ts";
import { asText } from "../../fabric/reply.ts";
import { quoted } from "../../util/escape.ts";
import { bitRate } from "../../util/numbers.ts";
import { alertRuleOf } from "./alert-rules.ts";

/** The window is left out of `AlertRule`, of which a scan holds thousands. */
export const ruleWithWindow = (row: Reply.StreamAlertRule) =>
  Object.assign(alertRuleOf(row), { window: asText(row.detectionMethod?.windowSize) });

type RuleWithWindow = ReturnType<typeof ruleWithWindow>;

type Unit = (value: number) => string;

const figure = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 20 });
const of = (noun: string) => (value: number) => `${figure(value)} ${noun}${value === 1 ? "" : "s"}`;

// From the catalogue in github.com/equinix/equinix-cloudevents. The first that fits a metric's name is its unit.
const UNITS: [RegExp, Unit][] = [
  [/\.utilization$/i, (value) => `${figure(value)}%`],
  [/\.usage(_summary)?$/i, bitRate],
  [/\.metro\..*latency$/i, (value) => `${figure(value)} ms`],
  [/\.applink\..*latency$/i, of("second")],
  [/\.jitter/i, of("microsecond")],
  [/\.packets_/i, of("packet")],
  [/[._]bytes?_/i, of("byte")],
  [/_connections_/i, of("connection")],
  [/_requests_/i, of("request")],
  [/_responses_/i, of("response")],
  [/\.count$/i, of("time")],
];

const UNKNOWN_UNIT: Unit = (value) => `${figure(value)} in the metric's own unit`;

/** One number serves all of a rule's metrics, so it can mean several things. */
export function thresholdWords(value: number, metrics: string[]): string {
  const units = metrics.map((metric) => UNITS.find(([name]) => name.test(metric))?.[1] ?? UNKNOWN_UNIT);
  return [...new Set(units.length ? units : [UNKNOWN_UNIT])].map((unit) => unit(value)).join(" or ");
}

function windowWords(window: string): string {
  const [, count, unit] = /^PT(\d+)([MH])$/.exec(window) ?? [];
  return count ? of(unit === "M" ? "minute" : "hour")(Number(count)) : quoted(window);
}

/** The rule's thresholds and window, by the names of their fields in a spec. */
export function fieldsInWords({ thresholds, metrics, window }: RuleWithWindow): Record<string, string> {
  const levels = thresholds.map(({ level, value }) => [`${level}_threshold`, thresholdWords(value, metrics)]);
  return { ...Object.fromEntries(levels), ...(window && { window: windowWords(window) }) };
}

/** When the rule fires, and on what. */
export function firingWords({ method, thresholds, metrics, firesBelow, window }: RuleWithWindow): string {
  const side = firesBelow ? "below" : "above";
  const levels = thresholds.map(({ level, value }) => `${side} ${thresholdWords(value, metrics)} (${level})`);
  const when = method === "OUTLIER" ? "on an outlier" : levels.join(" and ");
  const watched = metrics.map((metric) => quoted(metric.replace(/^equinix\.(fabric\.)?/, ""))).join(", ");
  return `Alerts ${when}${window ? `, over ${windowWords(window)}` : ""}, for ${watched}.`;
}
