// The one assessment: it applies steps to a copy of the network, and compares before and after.

import type { Alteration } from "../change/alteration.ts";
import type { Estate } from "../query/estate.ts";
import { distinct } from "../query/resource.ts";
import { giveWay } from "../util/give-way.ts";
import { type AlteringStep, applyStep, canLoseRoutes, refsIn, withUnconfirmedLegs } from "./alter.ts";
import { alertStale, overloaded, overloadedByRoutes, portsFull } from "./capacity-impacts.ts";
import {
  type Moment,
  momentOf,
  nameOf,
  namesOf,
  type RoutesAtStake,
  routerNameOf,
  type ServiceChange,
} from "./comparison.ts";
import { ageGap, snapshotGap, snapshotsBehind, unreadOfLeg, unreadOfRouter } from "./evidence.ts";
import { type Assessment, assessmentOf, type Impact, impactOf, notShown } from "./impact.ts";
import { notDiverse, redundancyLost, serviceDown } from "./leg-impacts.ts";
import { works } from "./leg-status.ts";
import { linkChangesOf } from "./link-changes.ts";
import { routerUuidOf } from "./links.ts";
import { spanText } from "./orders.ts";
import { readNetwork } from "./read-network.ts";
import { withOverflowDoubts } from "./route-flow.ts";
import { lastPaths, noPrefixChanges, prefixesLost, routeCap, routePreview } from "./route-impacts.ts";
import { routesAtStake } from "./routes-at-stake.ts";
import { attachedTo, ifRead, isUnread, type Leg, type NetworkState, serviceIdOf } from "./state.ts";

const notChecked = (service: string, text: string) => impactOf("not_checked", "unknown", service, text);

/** The legs that some of a step's alterations act on, as the step leaves them. */
export function legsAltered(network: NetworkState, step: AlteringStep, test = (_: Alteration) => true): Leg[] {
  const legsOf = (alteration: Alteration) => {
    if (alteration.kind !== "rule") return refsIn(alteration, step).flatMap(({ uuid }) => network.legs.get(uuid) ?? []);
    return [...network.legs.values()].filter(
      (leg) =>
        attachedTo(leg).some(({ uuid }) => uuid === alteration.policy.uuid) ||
        // Its attachments may be unread.
        alteration.connections.some(({ uuid }) => uuid === leg.connection.uuid),
    );
  };
  return [...new Set((step.alters ?? []).filter(test).flatMap(legsOf))];
}

const routersOf = (legs: Leg[]) => distinct(...legs.map(({ connection }) => routerUuidOf(connection)));

/** The services that are sent routes by a router that a step may take some from. */
function servicesSentRoutes(network: NetworkState, step: AlteringStep): string[] {
  const routers = new Set(routersOf(legsAltered(network, step, canLoseRoutes)));
  if (routers.size === 0) return [];
  return [...network.legs.values()]
    .filter(({ connection }) => routers.has(routerUuidOf(connection) ?? ""))
    .map(serviceIdOf);
}

function changeOf(before: Moment, after: Moment, service: string, atStake: RoutesAtStake): ServiceChange | undefined {
  const legs = after.services.get(service);
  const sideOf = <Legs>({ network, services, flow }: Moment, legs: Legs) => ({ network, services, flow, legs });
  return legs && { before: sideOf(before, before.services.get(service) ?? []), after: sideOf(after, legs), atStake };
}

/** What could not be read of a service, or is too old to rely on. */
function gapsIn({ before, after }: ServiceChange, readsRoutes: boolean, isAltered: boolean): Impact[] {
  const gaps = [
    ...after.legs.flatMap((leg) => unreadOfLeg(after.network, leg)),
    ...(isAltered ? before.legs.flatMap((leg) => unreadOfLeg(before.network, leg)) : []),
    ...before.legs.flatMap((leg) => (readsRoutes && snapshotGap(before.network, leg)) || []),
  ];
  return [...new Set(gaps)].map((text) => notChecked(nameOf(after.legs[0]), text));
}

const hasOutage = (impacts: Impact[]) => impacts.some(({ risk }) => risk === "outage");

function impactsOnAltered(change: ServiceChange, readsRoutes: boolean): Impact[] {
  const losses = [...serviceDown(change), ...prefixesLost(change)];
  return [
    ...losses,
    ...(hasOutage(losses) ? [] : [...redundancyLost(change), ...lastPaths(change)].slice(0, 1)),
    ...overloaded(change),
    ...overloadedByRoutes(change),
    ...notDiverse(change),
    ...gapsIn(change, readsRoutes, true),
  ];
}

/** A neighbour's legs stay as they are, so only what they are sent can change. */
function impactsOnNeighbour(change: ServiceChange, readsRoutes: boolean): Impact[] {
  const losses = prefixesLost(change, ["advertised"]);
  return [
    ...losses,
    ...(hasOutage(losses) ? [] : lastPaths(change, ["advertised"])),
    ...overloadedByRoutes(change),
    ...gapsIn(change, readsRoutes, false),
  ];
}

export function layer2Note({ after }: ServiceChange, impacts: Impact[]): string[] {
  const failsOver =
    !after.legs.some(({ connection }) => routerUuidOf(connection)) &&
    impacts.some(({ kind }) => kind === "redundancy_lost");
  return failsOver ? ["On a layer-2 service, failing over is up to your own equipment, which Fabric cannot see."] : [];
}

function unevenNote(before: Leg[], after: Leg[]): string[] {
  if (before.every((leg, index) => leg === after[index]) && before.length === after.length) return [];
  const sizesOf = (legs: Leg[]) => legs.map(({ connection }) => connection.bandwidthMbps);
  const live = after.filter(({ connection }) => !connection.dead);
  if (new Set(sizesOf(live)).size < 2 || String(sizesOf(before)) === String(sizesOf(after))) return [];
  const sizes = live.map((leg) => `${namesOf([leg])} has ${leg.connection.bandwidthMbps} Mbps`);
  return [`This leaves the legs uneven: ${sizes.join(", and ")}.`];
}

function snapshotNote(network: NetworkState, legs: Leg[]): string[] {
  const times = legs.flatMap((leg) => snapshotsBehind(network, leg)).flatMap(({ takenAt }) => takenAt ?? []);
  if (times.length === 0) return [];
  const age = spanText(network.now - times.reduce((a, b) => Math.min(a, b)));
  return [
    `Routes are judged from Fabric's snapshots, up to ${age} old. It cannot see the peers' own tables, or other paths that they have.`,
  ];
}

/** Applies a step. Each service is compared when it is asked for: first those that the step acts on, then their neighbours. */
function startComparing(before: Moment, step: AlteringStep) {
  const applied = applyStep(before.network, step);
  const after = momentOf(applied.after);
  const until = step.alters?.find((each) => each.kind === "interrupt")?.until;
  const during = until === undefined ? undefined : momentOf(applied.during);
  // A leg that is still to be built has no routes to lose.
  const readsRoutes = legsAltered(after.network, step, canLoseRoutes).some(({ planned }) => !planned);
  const altered = new Set(legsAltered(after.network, step).map(serviceIdOf));

  function comparerTo(moment: Moment, until?: string) {
    const atStakeIn = routesAtStake(before, moment, altered);
    return (id: string) => {
      const change = changeOf(before, moment, id, atStakeIn(id));
      if (!change) return undefined;
      change.until = until;
      return { change, impacts: (altered.has(id) ? impactsOnAltered : impactsOnNeighbour)(change, readsRoutes) };
    };
  }

  function* services() {
    const [lastingOn, passingOn] = [comparerTo(after), during && comparerTo(during, until)];
    for (const id of new Set([...altered, ...servicesSentRoutes(after.network, step)])) {
      const lasting = lastingOn(id);
      if (!lasting) continue;
      const isSaid = ({ message }: Impact) => lasting.impacts.some((each) => message.startsWith(each.message));
      const passing = passingOn?.(id)?.impacts.filter((each) => !isSaid(each)) ?? [];
      yield { id, change: lasting.change, impacts: lasting.impacts.concat(passing) };
    }
  }
  return { after, during: during ?? after, readsRoutes, services: services() };
}

/** What one step does, service by service. */
export function compareStep(before: Moment, step: AlteringStep) {
  const { after, during, readsRoutes, services: compared } = startComparing(before, step);
  const services = [...compared];
  const legs = services.flatMap(({ change }) => change.before.legs);
  return { after, during, services, notes: readsRoutes ? snapshotNote(before.network, legs) : [] };
}

/** What a step does to routers and ports, and what could not be read of the things that it names. */
function impactsBeyondServices(before: Moment, after: Moment, step: AlteringStep): Impact[] {
  const { network } = after;
  const { alters = [] } = step;
  const limited = alters.flatMap((each) => (each.kind === "route_limits" && each.lower ? each.router : []));
  const altered = legsAltered(network, step);
  const unread = (text: string) => notChecked(altered[0] ? nameOf(altered[0]) : "unknown", text);
  const limitGaps = limited.flatMap((uuid) => {
    const members = [...network.legs.values()].filter(({ connection }) => routerUuidOf(connection) === uuid);
    const table = ifRead(network.routers.get(uuid)?.table);
    const texts = [
      ...unreadOfRouter(network, uuid),
      ...members.flatMap((leg) => unreadOfLeg(network, leg)),
      (table && members.length > 0 && ageGap(network, uuid, table.takenAt)) || [],
    ];
    return texts.flat().map((text) => notChecked(routerNameOf(network, uuid), text));
  });
  return [
    ...distinct(...routersOf(altered), ...limited).flatMap((uuid) => routeCap(before, after, uuid)),
    ...portsFull(before.network, network),
    ...limitGaps,
    ...alters.flatMap((each) => (each.kind === "unchecked" ? notChecked(each.service, each.why) : [])),
    ...alters
      .flatMap((each) => refsIn(each, step))
      .filter(({ uuid }) => network.unreadLegs.has(uuid))
      .map(({ uuid }) => unread(`Could not read connection ${uuid}.`)),
    ...alters
      .filter((each) => "policy" in each && isUnread(network.policies.get(each.policy.uuid)))
      .map(() => unread("Could not read the rules that this change acts on.")),
  ];
}

export interface StepsAssessment extends Assessment {
  /** What each step does to the network as the earlier ones leave it. */
  steps: Assessment[];
  /** The ids of the services that a step is certain to take down, and that no later one brings back. */
  leftDown: string[];
}

/** A step's outages and doubts, a service at a time, so that a caller can stop at the first. Those of routers and ports come last. */
export function* lossesFrom(before: Moment, step: AlteringStep): Generator<{ service?: string; losses: Impact[] }> {
  const { after, services } = startComparing(before, step);
  const isLoss = ({ risk }: Impact) => risk !== "caution";
  for (const { id, impacts } of services) yield { service: id, losses: impacts.filter(isLoss) };
  yield { losses: impactsBeyondServices(before, after, step).filter(isLoss) };
}

/** What a step does to the network as the `earlier` ones have left it. */
function findingsOf(start: Moment, earlier: AlteringStep[], step: AlteringStep) {
  const network = withUnconfirmedLegs(start.network, earlier, step);
  const before = network === start.network ? start : momentOf(network);
  const { after, during, services, notes } = compareStep(before, step);
  const policed = legsAltered(after.network, step, (each) => "policy" in each).filter(
    (leg) => !leg.planned && unreadOfLeg(after.network, leg).length === 0,
  );
  const impact = [...services.flatMap(({ impacts }) => impacts), ...impactsBeyondServices(before, after, step)];
  const previews = policed.map((leg) => ({ lines: routePreview(before, after, leg), unchanged: noPrefixChanges(leg) }));
  // That one step changes no prefix on a leg is not true of the plan, if another step does.
  const contradicts = previews.flatMap(({ lines, unchanged }) => (lines.includes(unchanged) ? [] : unchanged));
  const left = impact.some(({ kind }) => kind === "route_cap") ? momentOf(withOverflowDoubts(after.network)) : after;
  const findings = {
    step,
    impact,
    // A long plan would hold every table of every step if the comparisons themselves were kept.
    during: during.network,
    services: services.map(({ id, change, impacts }) => ({
      id,
      impacts,
      legsBefore: change.before.legs,
      remarks: layer2Note(change, impacts),
    })),
    notes: [...previews.flatMap(({ lines }) => lines), ...notes],
    contradicts,
  };
  return { findings, left };
}

type StepFindings = ReturnType<typeof findingsOf>["findings"];

function assessmentFrom(start: Moment, end: Moment, found: StepFindings[]): StepsAssessment {
  const untrueOfWhole = new Set(found.flatMap(({ contradicts }) => contradicts));
  // A later step can retune an alert or resize the partner, so those are judged at the end.
  const assessed = found.map(({ step, impact, services, notes }) => {
    const resized = legsAltered(end.network, step, ({ kind }) => kind === "resize");
    const alerts = resized.flatMap((leg) => alertStale(leg, end.services.get(serviceIdOf(leg))?.[0] ?? leg));
    const remarks = services.flatMap(({ id, legsBefore, remarks }) => [
      ...remarks,
      ...unevenNote(legsBefore, end.services.get(id) ?? []),
    ]);
    const inStep = [...impact, ...alerts].map((each) => (step.id === undefined ? each : { ...each, step: step.id }));
    return assessmentOf(inStep, [...notes, ...remarks]);
  });
  const whole = assessmentOf(
    assessed.flatMap(({ impact }) => impact),
    assessed.flatMap(({ notes }) => notes).filter((note) => !untrueOfWhole.has(note)),
  );
  const leftDown = found
    .flatMap(({ services }) => services)
    .filter(({ impacts }) => impacts.some(({ kind, risk }) => kind === "service_down" && risk === "outage"))
    .map(({ id }) => id)
    .filter((id) => !end.services.get(id)?.some((leg) => works(end.network, leg, "possible")));
  return { ...whole, links: linkChangesOf(start, end, found), steps: assessed, leftDown };
}

/** What a change, or a plan step by step, will do to the network. A read that fails makes the risk unknown. */
export async function assessSteps(estate: Estate, steps: readonly AlteringStep[]): Promise<StepsAssessment> {
  const start = momentOf(await readNetwork(estate, steps));
  const found: StepFindings[] = [];
  let now = start;
  for (const [index, step] of steps.entries()) {
    if (index > 0) await giveWay(estate.scope.signal);
    const { findings, left } = findingsOf(now, steps.slice(0, index), step);
    found.push(findings);
    now = left;
  }
  return assessmentFrom(start, now, found);
}

/** On fresh reads, what this step would now do that the person was not shown for it. */
export async function recheckStep(estate: Estate, step: AlteringStep, shown: readonly Impact[]): Promise<Impact[]> {
  return notShown(shown, (await assessSteps(estate, [step])).impact);
}
