import { flagAt, listAt, numberAt, textAt } from "../util/json.ts";

const timeOf = (text: string | undefined) => Date.parse(text ?? "") || 0;

/** Whether text fits a selector, in which `*` stands for anything. */
export function selects(pattern: string, text: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const last = parts.pop();
  const whole = text.toLowerCase();
  if (last === undefined) return whole === first;
  if (!whole.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = whole.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return whole.endsWith(last) && at <= whole.length - last.length;
}

export interface AlertRule {
  uuid: string;
  name?: string;
  enabled: boolean;
  metrics: string[];
  resources: string[];
  /** It watches utilization in percent, and not usage in bit/s. */
  inPercent: boolean;
  /** The lowest threshold, as one or the other. A rule that looks for outliers has neither. */
  thresholdMbps?: number;
  thresholdPercent?: number;
}

export function thresholdMbpsFor({ thresholdMbps, thresholdPercent }: AlertRule, { bandwidthMbps }: Watched) {
  return thresholdPercent !== undefined && bandwidthMbps ? (thresholdPercent * bandwidthMbps) / 100 : thresholdMbps;
}

/** A rule that fires when something rises. */
export function alertRuleOf(row: unknown): AlertRule | undefined {
  if (textAt(row, "detectionMethod", "operand") === "BELOW") return undefined;
  const thresholds = ["warningThreshold", "criticalThreshold"].flatMap(
    (name) => numberAt(row, "detectionMethod", name) ?? [],
  );
  const isThreshold = textAt(row, "detectionMethod", "type") !== "OUTLIER" && thresholds.length > 0;
  const metrics = listAt(row, "metricSelector", "include").map(String);
  const inPercent = metrics.some((metric) => /\.utilization$/i.test(metric));
  return {
    uuid: textAt(row, "uuid") ?? "",
    name: textAt(row, "name"),
    enabled: flagAt(row, "enabled") !== false && textAt(row, "state") !== "INACTIVE",
    metrics,
    resources: listAt(row, "resourceSelector", "include").map(String),
    inPercent,
    thresholdMbps: isThreshold && !inPercent ? Math.min(...thresholds) / 1e6 : undefined,
    thresholdPercent: isThreshold && inPercent ? Math.min(...thresholds) : undefined,
  };
}

export interface Destination {
  uuid: string;
  name?: string;
  /** `filtered` is said of one link, whose alerts its selector leaves out. */
  state: "working" | "unknown" | "failing" | "disabled" | "filtered";
  error?: string;
  /** The events that it takes: all of them if `include` is empty. */
  events: { include: string[]; except: string[] };
}

export function destinationOf(row: unknown): Destination | undefined {
  const state = textAt(row, "state") ?? "";
  if (state.startsWith("DEPROVISION")) return undefined;
  const delivered = timeOf(textAt(row, "operation", "lastSuccessfulDeliveryDateTime"));
  const error = listAt(row, "operation", "errors").find((one) => (timeOf(textAt(one, "dateTime")) || 1) > delivered);
  const isFailing = state === "FAILED" || error || timeOf(textAt(row, "operation", "suspendedDateTime")) > delivered;
  return {
    uuid: textAt(row, "uuid") ?? "",
    name: textAt(row, "name"),
    state:
      flagAt(row, "enabled") === false
        ? "disabled"
        : isFailing
          ? "failing"
          : state || delivered
            ? "working"
            : "unknown",
    error: textAt(error, "errorMessage"),
    events: {
      include: listAt(row, "eventSelector", "include").map(String),
      except: listAt(row, "eventSelector", "except").map(String),
    },
  };
}

export interface Watched {
  uuid: string;
  kind: "connection" | "port" | "router";
  bandwidthMbps?: number;
}

/** One link on one stream. */
export interface StreamWatch {
  metricsEnabled: boolean;
  /** The stream's rules that may concern the link. */
  rules: AlertRule[];
  destinations: Destination[];
}

/** Below this share of the bandwidth, a threshold was probably set before an upgrade. */
const LOWEST_USUAL_SHARE = 0.5;

const ROUTER_FAILURE = "equinix.fabric.router.state.failed";

export type Gap =
  | "metrics_off"
  | "no_rule"
  | "rule_disabled"
  | "no_destination"
  | "destination_disabled"
  | "destination_failing"
  | "destination_filtered"
  | "unreachable_threshold"
  | "one_direction"
  | "stale_threshold";

export interface Coverage {
  /** In the order in which they have to be closed. */
  gaps: Gap[];
  rule?: AlertRule;
  destination?: Destination;
  /** The directions that no rule watches. */
  unwatched: string[];
}

export const usageMetric = (kind: string, direction: string, inPercent = false) =>
  `equinix.fabric.${kind}.bandwidth_${direction}.${inPercent ? "utilization" : "usage"}`;

function ruleGaps(link: Watched, all: AlertRule[]): Omit<Coverage, "destination"> {
  const { uuid, kind, bandwidthMbps } = link;
  const mbpsOf = (rule: AlertRule) => thresholdMbpsFor(rule, link);
  const watches = (rule: AlertRule, direction: string) =>
    rule.metrics.some((pattern) => selects(pattern, usageMetric(kind, direction, rule.inPercent)));
  const rules = all.filter(
    (rule) =>
      rule.resources.some((pattern) => selects(pattern, `/fabric/v4/${kind}s/${uuid}`)) &&
      (watches(rule, "rx") || watches(rule, "tx")),
  );
  const enabled = rules.filter((rule) => rule.enabled).sort((a, b) => (mbpsOf(a) ?? 0) - (mbpsOf(b) ?? 0));
  const unwatched = ["rx", "tx"].filter((direction) => !enabled.some((rule) => watches(rule, direction)));
  const shareOf = (rule: AlertRule) => {
    const mbps = mbpsOf(rule);
    return mbps !== undefined && bandwidthMbps ? mbps / bandwidthMbps : LOWEST_USUAL_SHARE;
  };
  // A percentage follows an upgrade, so a low one is meant.
  const fitting = enabled.find((rule) => (rule.inPercent || shareOf(rule) >= LOWEST_USUAL_SHARE) && shareOf(rule) < 1);
  const rule = fitting ?? enabled[0];
  if (!rule) return { gaps: [rules.length ? "rule_disabled" : "no_rule"], rule: rules[0], unwatched };
  const gaps: Gap[] = unwatched.length ? ["one_direction"] : [];
  if (!fitting) gaps.unshift(shareOf(rule) >= 1 ? "unreachable_threshold" : "stale_threshold");
  return { gaps, rule, unwatched };
}

/** The subscription that comes nearest to passing on the trouble of this kind of link. */
export function destinationFor(
  kind: Watched["kind"],
  destinations: Destination[],
  inPercent = false,
): Destination | undefined {
  // An alert is an event that is named after its metric.
  const types =
    kind === "router" ? [ROUTER_FAILURE] : ["rx", "tx"].map((direction) => usageMetric(kind, direction, inPercent));
  const takes = ({ events: { include, except } }: Destination) =>
    types.every((type) => {
      const fits = (pattern: string) => selects(pattern, type);
      return (include.length === 0 || include.some(fits)) && !except.some(fits);
    });
  const judged = destinations.map((one): Destination => (takes(one) ? one : { ...one, state: "filtered" }));
  return ["working", "unknown", "failing", "disabled", "filtered"].flatMap((state) =>
    judged.filter((one) => one.state === state),
  )[0];
}

/** Whether somebody would be told. A router has no traffic metrics, so it needs a destination alone. */
export function coverageOf(link: Watched, { metricsEnabled, rules, destinations }: StreamWatch): Coverage {
  const { gaps, ...rest } = ruleGaps(link, rules);
  const destination = destinationFor(link.kind, destinations, rest.rule?.inPercent);
  const unheard: Gap[] = !destination
    ? ["no_destination"]
    : destination.state === "working" || destination.state === "unknown"
      ? []
      : [`destination_${destination.state}`];
  if (link.kind === "router") return { gaps: unheard, destination, unwatched: [] };
  const [missing, imperfect] = rest.rule?.enabled ? [[], gaps] : [gaps, []];
  return {
    gaps: [...(metricsEnabled ? [] : ["metrics_off" as const]), ...missing, ...unheard, ...imperfect],
    destination,
    ...rest,
  };
}
