// The one assessment: it applies steps to a copy of the network, and compares before and after.

import type { Alteration } from "../change/alteration.ts";
import type { Estate } from "../query/estate.ts";
import { distinct } from "../query/resource.ts";
import { giveWay } from "../util/give-way.ts";
import { type AlteringStep, applyStep, canLoseRoutes, refsIn, withUnconfirmedLegs } from "./alter.ts";
import { alertStale, overloaded, overloadedByRoutes, portsFull } from "./capacity-impacts.ts";
import { type Moment, momentOf, nameOf, namesOf, routerNameOf, type ServiceChange } from "./comparison.ts";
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

/** The services that a step acts on, and those that are sent routes by a router that may lose some. */
function servicesConcerned(network: NetworkState, step: AlteringStep): string[] {
  const routers = routersOf(legsAltered(network, step, canLoseRoutes));
  const neighbours = [...network.legs.values()].filter(({ connection }) =>
    routers.includes(routerUuidOf(connection) ?? ""),
  );
  return [...new Set([...legsAltered(network, step), ...neighbours].map(serviceIdOf))];
}

function changeOf(before: Moment, after: Moment, service: string, until?: string): ServiceChange[] {
  const legs = after.services.get(service);
  return legs
    ? [{ before: { ...before, legs: before.services.get(service) ?? [] }, after: { ...after, legs }, until }]
    : [];
}

function impactsOn(change: ServiceChange, readsRoutes: boolean): Impact[] {
  const { network, legs } = change.before;
  const losses = [...serviceDown(change), ...prefixesLost(change)];
  const [weakened] = losses.some(({ risk }) => risk === "outage")
    ? []
    : [...redundancyLost(change), ...lastPaths(change)];
  const gaps = [
    ...change.after.legs.flatMap((leg) => unreadOfLeg(change.after.network, leg)),
    ...legs.flatMap((leg) => unreadOfLeg(network, leg)),
    ...legs.flatMap((leg) => (readsRoutes && snapshotGap(network, leg)) || []),
  ];
  return [
    ...losses,
    ...(weakened ? [weakened] : []),
    ...overloaded(change),
    ...overloadedByRoutes(change),
    ...notDiverse(change),
    ...[...new Set(gaps)].map((text) => notChecked(nameOf(change.after.legs[0]), text)),
  ];
}

export function layer2Note({ after }: ServiceChange, impacts: Impact[]): string[] {
  const failsOver = routersOf(after.legs).length === 0 && impacts.some(({ kind }) => kind === "redundancy_lost");
  return failsOver ? ["On a layer-2 service, failing over is up to your own equipment, which Fabric cannot see."] : [];
}

function unevenNote({ before, after }: ServiceChange): string[] {
  const sizesOf = (legs: Leg[]) => legs.map(({ connection }) => connection.bandwidthMbps);
  const live = after.legs.filter(({ connection }) => !connection.dead);
  if (new Set(sizesOf(live)).size < 2 || String(sizesOf(before.legs)) === String(sizesOf(after.legs))) return [];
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

/** What one step does, service by service. */
export function compareStep(before: Moment, step: AlteringStep) {
  const { alters = [] } = step;
  const applied = applyStep(before.network, step);
  const after = momentOf(applied.after);
  const until = alters.find((each) => each.kind === "interrupt")?.until;
  const during = until === undefined ? undefined : momentOf(applied.during);
  // A leg that is still to be built has no routes to lose.
  const readsRoutes = legsAltered(after.network, step, canLoseRoutes).some(({ planned }) => !planned);
  const services = servicesConcerned(after.network, step).flatMap((id) =>
    changeOf(before, after, id).map((change) => {
      const lasting = impactsOn(change, readsRoutes);
      const passing = (during ? changeOf(before, during, id, until) : []).flatMap((each) =>
        impactsOn(each, readsRoutes),
      );
      const isSaid = ({ message }: Impact) => lasting.some((each) => message.startsWith(each.message));
      return { id, change, impacts: [...lasting, ...passing.filter((each) => !isSaid(each))] };
    }),
  );
  const legs = services.flatMap(({ change }) => change.before.legs);
  const notes = readsRoutes ? snapshotNote(before.network, legs) : [];
  return { after, during: during ?? after, services, notes };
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

/** What a step does to the network as the `earlier` ones have left it. */
function findingsOf(network: NetworkState, earlier: AlteringStep[], step: AlteringStep) {
  const before = momentOf(withUnconfirmedLegs(network, earlier, step));
  const { after, during, services, notes } = compareStep(before, step);
  const policed = legsAltered(after.network, step, (each) => "policy" in each).filter(
    (leg) => !leg.planned && unreadOfLeg(after.network, leg).length === 0,
  );
  const impact = [...services.flatMap(({ impacts }) => impacts), ...impactsBeyondServices(before, after, step)];
  const previews = policed.map((leg) => ({ lines: routePreview(before, after, leg), unchanged: noPrefixChanges(leg) }));
  // That one step changes no prefix on a leg is not true of the plan, if another step does.
  const contradicts = previews.flatMap(({ lines, unchanged }) => (lines.includes(unchanged) ? [] : unchanged));
  const left = impact.some(({ kind }) => kind === "route_cap") ? withOverflowDoubts(after.network) : after.network;
  return {
    step,
    impact,
    during,
    services,
    notes: [...previews.flatMap(({ lines }) => lines), ...notes],
    contradicts,
    left,
  };
}

type StepFindings = ReturnType<typeof findingsOf>;

function assessmentFrom(network: NetworkState, found: StepFindings[]): StepsAssessment {
  const untrueOfWhole = new Set(found.flatMap(({ contradicts }) => contradicts));
  // A later step can retune an alert or resize the partner, so those are judged at the end.
  const end = momentOf(found.at(-1)?.left ?? network);
  const assessed = found.map(({ step, impact, services, notes }) => {
    const resized = legsAltered(end.network, step, ({ kind }) => kind === "resize");
    const alerts = resized.flatMap((leg) => alertStale(leg, end.services.get(serviceIdOf(leg))?.[0] ?? leg));
    const remarks = services.flatMap(({ id, change, impacts }) => [
      ...layer2Note(change, impacts),
      ...changeOf(change.before, end, id).flatMap(unevenNote),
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
  return { ...whole, links: linkChangesOf(momentOf(network), end, found), steps: assessed, leftDown };
}

export const assessIn = (network: NetworkState, step: AlteringStep): Assessment =>
  assessmentFrom(network, [findingsOf(network, [], step)]);

/** What a change, or a plan step by step, will do to the network. A read that fails makes the risk unknown. */
export async function assessSteps(estate: Estate, steps: readonly AlteringStep[]): Promise<StepsAssessment> {
  const network = await readNetwork(estate, steps);
  const found: StepFindings[] = [];
  for (const [index, step] of steps.entries()) {
    if (index > 0) await giveWay(estate.scope.signal);
    found.push(findingsOf(found.at(-1)?.left ?? network, steps.slice(0, index), step));
  }
  return assessmentFrom(network, found);
}

/** On fresh reads, what this step would now do that the person was not shown for it. */
export async function recheckStep(estate: Estate, step: AlteringStep, shown: readonly Impact[]): Promise<Impact[]> {
  return notShown(shown, (await assessSteps(estate, [step])).impact);
}
