import { DIRECTIONS, type Direction, usageMetric } from "../resources/metrics/model.ts";
import { type AlertRule, directionsWatched, thresholdMbpsOf } from "../resources/streams/alert-rules.ts";
import { anySelects, type Subscription, takesEvent } from "../resources/streams/model.ts";

export interface MonitoredLink {
  uuid: string;
  kind: "connection" | "port" | "router";
  bandwidthMbps?: number;
}

/** What one stream does for one link. */
interface Monitoring {
  metricsEnabled: boolean;
  /** The stream's rules that may concern the link. */
  rules: AlertRule[];
  subscriptions: Subscription[];
}

/** Best first. `filtered` means that the subscription's selector leaves out this link's alerts. */
const DESTINATION_STATES = ["working", "unknown", "failing", "disabled", "filtered"] as const;

/** A subscription, and what it does with the alerts of one kind of link. */
interface Destination {
  subscription: Subscription;
  state: (typeof DESTINATION_STATES)[number];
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
  unwatched: Direction[];
}

/** The rules that fire when this link's traffic is high. */
export const usageRulesOf = ({ uuid, kind }: MonitoredLink, all: AlertRule[]) =>
  all.filter(
    (rule) =>
      !rule.firesBelow &&
      anySelects(rule.resources, `/fabric/v4/${kind}s/${uuid}`) &&
      directionsWatched(rule, kind).length > 0,
  );

export function ruleCoverage(link: MonitoredLink, all: AlertRule[]): Coverage {
  const { kind, bandwidthMbps } = link;
  const mbpsOf = (rule: AlertRule) => thresholdMbpsOf(rule, bandwidthMbps);
  const rules = usageRulesOf(link, all);
  const enabled = rules.filter((rule) => rule.enabled).sort((a, b) => (mbpsOf(a) ?? 0) - (mbpsOf(b) ?? 0));
  const watched = enabled.flatMap((rule) => directionsWatched(rule, kind));
  const unwatched = DIRECTIONS.filter((direction) => !watched.includes(direction));
  const shareOf = (rule: AlertRule) => {
    const mbps = mbpsOf(rule);
    return mbps !== undefined && bandwidthMbps ? mbps / bandwidthMbps : LOWEST_USUAL_SHARE;
  };
  // A percentage grows with the link, so a low one was chosen on purpose.
  const fitting = enabled.find((rule) => (rule.inPercent || shareOf(rule) >= LOWEST_USUAL_SHARE) && shareOf(rule) < 1);
  const rule = fitting ?? enabled[0];
  if (!rule) return { gaps: [rules.length ? "rule_disabled" : "no_rule"], rule: rules[0], unwatched };
  const gaps: Gap[] = unwatched.length ? ["one_direction"] : [];
  if (!fitting) gaps.unshift(shareOf(rule) >= 1 ? "unreachable_threshold" : "stale_threshold");
  return { gaps, rule, unwatched };
}

/** Whether the link has rules that are on, and none of them has a threshold that fits its size. */
export const needsRetuning = (link: MonitoredLink, rules: AlertRule[]) =>
  ruleCoverage(link, rules).gaps.some((gap) => gap.endsWith("_threshold"));

/** The directions in which no rule that fits the link has fired by the time it is this full. */
export function unalertedAt(percent: number, link: MonitoredLink, all: AlertRule[]): Direction[] {
  // Without a bandwidth only a rule in percent can be judged, and any size will do for that.
  const { bandwidthMbps = 100 } = link;
  const firesInTime = (rule: AlertRule) =>
    (thresholdMbpsOf(rule, bandwidthMbps) ?? Infinity) <= (percent * bandwidthMbps) / 100;
  const fitting = usageRulesOf(link, all).filter(
    (rule) => rule.enabled && firesInTime(rule) && !needsRetuning(link, [rule]),
  );
  return DIRECTIONS.filter((way) => !fitting.some((rule) => directionsWatched(rule, link.kind).includes(way)));
}

/** The subscription that is best placed to deliver the alerts of this kind of link. */
export function destinationFor(
  kind: MonitoredLink["kind"],
  subscriptions: Subscription[],
  inPercent = false,
): Destination | undefined {
  // An alert is an event that is named after its metric.
  const types =
    kind === "router" ? [ROUTER_FAILURE] : DIRECTIONS.map((direction) => usageMetric(kind, direction, inPercent));
  const destinations = subscriptions.map((subscription): Destination => {
    const takesAll = types.every((type) => takesEvent(subscription, type));
    return { subscription, state: takesAll ? subscription.delivery : "filtered" };
  });
  return destinations.sort((a, b) => DESTINATION_STATES.indexOf(a.state) - DESTINATION_STATES.indexOf(b.state))[0];
}

function deliveryGaps(destination: Destination | undefined): Gap[] {
  if (!destination) return ["no_destination"];
  return destination.state === "working" || destination.state === "unknown" ? [] : [`destination_${destination.state}`];
}

/** Whether one of these subscriptions delivers the alerts of this kind of link, as far as Fabric says. */
export const delivers = (kind: MonitoredLink["kind"], subscriptions: Subscription[], inPercent = false) =>
  deliveryGaps(destinationFor(kind, subscriptions, inPercent)).length === 0;

export const isWorking = (subscription: Subscription) =>
  deliveryGaps({ subscription, state: subscription.delivery }).length === 0;

/** Whether somebody would be told of trouble. A router has no traffic metrics, so it needs only a destination. */
export function coverageOf(link: MonitoredLink, { metricsEnabled, rules, subscriptions }: Monitoring): Coverage {
  const { gaps: ruleGaps, rule, unwatched } = ruleCoverage(link, rules);
  const destination = destinationFor(link.kind, subscriptions, rule?.inPercent);
  const undelivered = deliveryGaps(destination);
  if (link.kind === "router") return { gaps: undelivered, destination, unwatched: [] };
  // A missing rule comes before a missing destination, and a rule that only needs tuning after it.
  const gaps = rule?.enabled ? [...undelivered, ...ruleGaps] : [...ruleGaps, ...undelivered];
  return { gaps: metricsEnabled ? gaps : ["metrics_off", ...gaps], rule, destination, unwatched };
}
