// Whether what a step leaves still fits: traffic on the legs, bandwidth on the ports, and alert thresholds.
import { thresholdMbpsOf } from "../resources/streams/alert-rules.ts";
import { quoted } from "../util/escape.ts";
import { sum } from "../util/numbers.ts";
import { ruleCoverage } from "./alert-coverage.ts";
import { mbps, nameOf, namesOf, onService, type ServiceChange } from "./comparison.ts";
import { type Impact, impactOf } from "./impact.ts";
import { carriesTraffic } from "./leg-status.ts";
import { ifRead, isUnread, type Leg, type NetworkState } from "./state.ts";
import { failoverOf } from "./traffic.ts";

const sizeOf = ({ connection }: Leg) => connection.bandwidthMbps ?? 0;
const usageOf = ({ traffic }: Leg) => ifRead(traffic)?.usage;

const carrying = ({ network, legs }: ServiceChange["before"]) =>
  legs.filter((leg) => carriesTraffic(network, leg, "possible"));

/** The p95 of what these legs carried together. */
function loadOn(legs: Leg[]): number {
  const measured = legs.flatMap((leg) => {
    const usage = usageOf(leg);
    return usage ? { usage, capacityMbps: sizeOf(leg) } : [];
  });
  return measured.length ? failoverOf(measured).loadMbps : 0;
}

export function overloaded(change: ServiceChange): Impact[] {
  const { before, after } = change;
  const [had, left] = [carrying(before), carrying(after)];
  const earlier = (leg: Leg) => had.find(({ connection }) => connection.uuid === leg.connection.uuid);
  const shrunk = left.filter((leg) => sizeOf(leg) < sizeOf(earlier(leg) ?? leg));
  if (left.length === 0 || (shrunk.length === 0 && left.filter(earlier).length === had.length)) return [];

  // The traffic of a stopped leg moves to its partners. That of a working leg stays on it, however small it gets.
  const stopped = after.legs.filter((leg) => leg.traffic && !left.includes(leg));
  const [load, room] = [loadOn(after.legs), sum(left.map(sizeOf))];
  const overload = (text: string) => [onService(change, "overloaded", "outage", text)];
  const tooSmall = shrunk.find((leg) => loadOn([leg]) > sizeOf(leg));
  if (tooSmall) {
    const size = mbps(sizeOf(tooSmall));
    return overload(
      `${namesOf([tooSmall])} carries ${mbps(loadOn([tooSmall]))} at p95, and all above ${size} is dropped.`,
    );
  }
  if (stopped.length && load > room)
    return overload(
      `Traffic of ${mbps(load)} at p95 does not fit the ${mbps(room)} of ${namesOf(left)}, so some is dropped.`,
    );

  const unmeasured = [...shrunk, ...(stopped.length ? after.legs : [])].filter(
    (leg) => leg.traffic && !isUnread(leg.traffic) && !usageOf(leg),
  );
  // A partner of the same size is the usual design, and is not doubted for want of samples.
  if (unmeasured.length && (shrunk.length || room < Math.max(...stopped.map(sizeOf)))) {
    const text = `Fabric has no traffic samples of ${namesOf([...new Set(unmeasured)])}, so ${mbps(room)} may not be enough.`;
    return [onService(change, "not_checked", "unknown", text)];
  }
  const spare = (legs: Leg[]) => sum(legs.map(sizeOf)) - Math.max(...legs.map(sizeOf));
  if (shrunk.length === 0 || left.length < 2 || load <= spare(left) || spare(left) === spare(had)) return [];
  const text = `If one leg fails, ${mbps(spare(left))} is left for traffic of ${mbps(load)} at p95.`;
  return [onService(change, "overloaded", "caution", text)];
}

/** A leg that stays up and loses all its IPv4 routes in one direction hands that direction's traffic to its partners. */
export function overloadedByRoutes(change: ServiceChange): Impact[] {
  const { before, after } = change;
  const routed = (side: ServiceChange["before"], way: "accepted" | "advertised") =>
    carrying(side).filter((leg) => side.flow.possible[way](leg).some(({ prefix }) => prefix.family === 4));
  // A leg that stops is judged by `overloaded`.
  const legs = carrying(after);
  if (legs.length < carrying(before).length) return [];
  // If any one leg has the room, no route table needs working out.
  const load = loadOn(after.legs);
  if (legs.every((leg) => load <= sizeOf(leg))) return [];
  const left = (["accepted", "advertised"] as const)
    .map((way) => ({ had: routed(before, way), has: routed(after, way) }))
    .find(({ had, has }) => has.length > 0 && has.length < had.length)?.has;
  if (!left) return [];
  const room = sum(left.map(sizeOf));
  if (load <= room) return [];
  const text = `Traffic in one direction moves to ${namesOf(left)}, whose ${mbps(room)} may not fit it: the service carries ${mbps(load)} at p95.`;
  return [onService(change, "overloaded", "unknown", text)];
}

export function portsFull(before: NetworkState, after: NetworkState): Impact[] {
  return [...after.ports].flatMap(([uuid, read]) => {
    const { usedMbps = 0, bandwidthMbps, name = uuid } = ifRead(read) ?? {};
    const grows = usedMbps > (ifRead(before.ports.get(uuid))?.usedMbps ?? 0);
    if (!grows || !bandwidthMbps || usedMbps < bandwidthMbps) return [];
    const outcome = usedMbps > bandwidthMbps ? "they cannot all run at full rate" : "it has no room for more";
    const text = `The connections on port ${quoted(name)} add up to ${mbps(usedMbps)} of its ${mbps(bandwidthMbps)}, so ${outcome}.`;
    return impactOf("port_full", "caution", name, text);
  });
}

/** For a leg that has been resized. */
export function alertStale(leg: Leg, service: Leg): Impact[] {
  const { uuid, bandwidthMbps } = leg.connection;
  const { gaps, rule } = ruleCoverage({ uuid, kind: "connection", bandwidthMbps }, ifRead(leg.alertRules) ?? []);
  const threshold = rule && thresholdMbpsOf(rule, bandwidthMbps);
  const neverFires = gaps.includes("unreachable_threshold");
  if (!rule || threshold === undefined || !(neverFires || gaps.includes("stale_threshold"))) return [];
  const outcome = neverFires ? "can never reach" : `reaches at ${Math.round((100 * threshold) / sizeOf(leg))}% full`;
  const text = `Alert rule ${quoted(rule.name ?? rule.uuid)} fires at ${mbps(threshold)}, which ${namesOf([leg])} ${outcome}. Retune it with alert_rule_update.`;
  return [impactOf("alert_stale", "caution", nameOf(service), text)];
}
