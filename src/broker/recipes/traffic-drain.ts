import * as z from "zod";
import { OPERATE } from "../../change/change-type.ts";
import { checkFailed } from "../../change/fields.ts";
import { listed } from "../../change/subject.ts";
import { counted, nameOf, namesOf } from "../../network/comparison.ts";
import { type Drain, enabledSessionsOf, planDrain } from "../../network/drain.ts";
import { requireOnePlan } from "../../network/drain-size.ts";
import { dependsOn } from "../../network/elements.ts";
import { type FailedElement, failureOf, findFailedElement } from "../../network/failed-element.ts";
import { focusIn, type ResourceLists, readInventory } from "../../network/inventory.ts";
import { endsOf, routerUuidOf, servicesOf } from "../../network/links.ts";
import { readTouched } from "../../network/read-network.ts";
import { NetworkReader } from "../../network/reader.ts";
import { ifRead, isUnread, type Leg } from "../../network/state.ts";
import type { Estate } from "../../query/estate.ts";
import { sessionsOf } from "../../resources/routing-protocols/search.ts";
import { quoted } from "../../util/escape.ts";
import { Failure } from "../../util/failure.ts";
import { byUuid, chunks } from "../../util/lists.ts";
import { MOST_STEPS } from "../propose/proposal.ts";
import { defineRecipe, type RecipeContext, type RecipeNotes } from "./recipe.ts";

// A result cuts a long sentence, so a list of links goes into several.
const LINKS_A_SENTENCE = 6;

// Their traffic takes four reads a pair and decides no step, so that of more would only use up the call's time.
const MOST_MEASURED_LAYER_2 = 20;

const wordsFor = ({ kind, id, name }: FailedElement) => `${kind === "ibx" ? "IBX" : kind} ${quoted(name ?? id)}`;

/** What is to be drained, the legs on it, and those that may be on it, with the network around them. */
async function readAround({ estate, now }: RecipeContext, resource: string, include: string[]) {
  const source = { estate, attempt: <T>(_: string, reading: Promise<T>) => reading };
  const { all } = await readInventory(source, {}, { lists: ["ports", "routers", "networks"] });
  const element = await findFailedElement(estate, all, resource);
  const ports = byUuid(all.ports);
  const alters = all.connections.flatMap((connection) => failureOf(connection, element, ports));
  const reader = new NetworkReader(estate, now);
  reader.know(servicesOf(all.connections.filter(({ dead }) => !dead)).values(), all.ports);
  const affected = new Set(alters.map(({ connection }) => connection.uuid));
  const surely = new Set(alters.flatMap(({ connection, possibly }) => (possibly ? [] : connection.uuid)));
  const on = all.connections.filter(({ uuid }) => surely.has(uuid));
  const included = include.map((name) => focusIn(all, name).uuid);
  await requireOnePlan(reader, { all, words: wordsFor(element), on, affected, included }, MOST_STEPS);
  const routed = alters.filter(({ connection }) => connection.router);
  const measuresLayer2 = alters.length - routed.length <= MOST_MEASURED_LAYER_2;
  await Promise.all([
    readTouched(reader, [{ alters: measuresLayer2 ? alters : routed }]),
    ...alters.map(async ({ connection: { uuid, group } }) => [
      await reader.readConnection(uuid),
      await reader.readGroups([group]),
    ]),
  ]);
  const network = reader.network();
  const legsOf = (some: typeof alters) => some.flatMap(({ connection }) => network.legs.get(connection.uuid) ?? []);
  const legs = legsOf(alters.filter(({ possibly }) => !possibly)).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const holder = [...(all.ports ?? []), ...(all.routers ?? [])].find(({ uuid }) => uuid === element.id);
  const listedOnIt = all.connections.filter((each) => !each.dead && dependsOn(each, element.id, ports));
  return {
    all,
    element,
    legs,
    doubtful: legsOf(alters.filter(({ possibly }) => possibly)),
    hasHidden: !!network.hasProjectList && (holder?.connectionCount ?? 0) > listedOnIt.length,
    network,
    measuresLayer2,
    affected,
  };
}

async function shutDownStep(estate: Estate, leg: Leg) {
  const connection_uuid = leg.connection.uuid;
  const [session] = await sessionsOf(estate, connection_uuid);
  const switches = enabledSessionsOf(leg).map(({ family }) => [`ipv${family}`, { enabled: false }]);
  const spec = { connection_uuid, uuid: session?.protocolUuid, ...Object.fromEntries(switches) };
  return { change_type: "routing_protocol_update", spec };
}

/** Why Fabric would not take the step now, such as for a connection that is still changing. */
async function refusalOf(leg: Leg, { estate, tryStep }: RecipeContext): Promise<string | undefined> {
  const { change_type, spec } = await shutDownStep(estate, leg);
  try {
    await tryStep(change_type, spec);
  } catch (error) {
    if (error instanceof Failure && error.code === "check_failed") return error.message;
    throw error;
  }
}

function includedAmong(legs: Leg[], names: string[], all: ResourceLists, element: FailedElement): Leg[] {
  const uuids = names.map((name) => {
    const { uuid } = focusIn(all, name);
    const leg = legs.find(({ connection }) => connection.uuid === uuid);
    if (ifRead(leg?.sessions)?.length) return uuid;
    const candidates = legs.filter((each) => enabledSessionsOf(each).length).map((each) => namesOf([each]));
    throw checkFailed(
      `include names ${quoted(name)}, which is not a connection with BGP in Fabric on ${wordsFor(element)}.`,
      `Those are: ${listed(candidates) || "none"}.`,
    );
  });
  return legs.filter(({ connection }) => uuids.includes(connection.uuid));
}

function withVlan(leg: Leg): string {
  const end = endsOf(leg.connection).find(({ vlan }) => vlan !== undefined);
  return `${namesOf([leg])}${end ? ` (VLAN ${[end.vlan, end.innerVlan].filter(Boolean).join(".")})` : ""}`;
}

const sentences = (links: string[], say: (some: string) => string) =>
  chunks(links, LINKS_A_SENTENCE).map((some) => say(some.join(", ")));

/** Fabric runs no BGP on these, so their traffic can only be moved on the equipment at their ends. */
function withoutBgp(legs: Leg[], drain: Drain): Pick<RecipeNotes, "leftOut" | "remainingWork"> {
  const [movable, stuck]: [string[], string[]] = [[], []];
  const leftOut = legs.map((leg) => {
    const obstacle = drain.obstacleTo(leg);
    if (obstacle) stuck.push(withVlan(leg));
    else {
      movable.push(`${withVlan(leg)} to ${namesOf(drain.takersOf(leg))}`);
      drain.stop(leg);
    }
    const what = routerUuidOf(leg.connection) ? "A Cloud Router link with no BGP session" : "A layer-2 link";
    return {
      name: nameOf(leg),
      reason: `${what}, which Fabric cannot drain. ${obstacle ?? "Its partner is up."}`,
    };
  });
  const remainingWork = [
    ...sentences(
      movable,
      (some) => `On your own routers, shut the BGP neighbour or lower its preference, to move ${some}.`,
    ),
    ...sentences(
      stuck,
      (some) =>
        `Fabric shows no safe partner for ${some}. Move that traffic to another path on your own routers, or plan for its loss.`,
    ),
  ];
  return { leftOut, remainingWork };
}

export const TRAFFIC_DRAIN = defineRecipe({
  name: "traffic_drain",
  summary:
    "Move traffic off a port, router, connection, switch, IBX or metro, by shutting the BGP sessions that are safe to shut.",
  askedAs:
    "drain for maintenance move traffic off away fail over failover evacuate empty offload vacate isolate steer divert shift reroute quiesce graceful gracefully shut take out of service cost out",
  access: [OPERATE],
  spec: z.strictObject({
    resource: z.string().describe("A port, router or connection by name or UUID, a switch, an IBX or a metro"),
    include: z.array(z.string()).min(1).max(200).optional().describe("Connections to shut even if traffic is lost"),
  }),
  example: { resource: "dc-port-1" },
  notes: [
    "A session is shut only if a partner elsewhere is up, and has the routes and the room. The others are in left_out, with the reason.",
    "Layer-2 links cannot be drained from Fabric. remaining_work says what to do on your routers.",
    "To bring the traffic back, propose undo with the drain's change_id.",
  ],
  async write({ resource, include = [] }, context) {
    const { all, element, legs, doubtful, hasHidden, measuresLayer2, network, affected } = await readAround(
      context,
      resource,
      include,
    );
    const included = includedAmong(legs, include, all, element);
    const enabled = legs.filter((leg) => enabledSessionsOf(leg).length > 0);
    const refusals = new Map(
      await Promise.all(enabled.map(async (leg) => [leg, await refusalOf(leg, context)] as const)),
    );
    const ready = enabled.filter((leg) => !refusals.get(leg));

    const drain = await planDrain(context.estate, { network, affected, legs: ready, included });
    const [shut, forced] = [[...drain.stopped], drain.forced];
    const safe = shut.filter((leg) => !forced.includes(leg));
    const kept = enabled.filter((leg) => !shut.includes(leg));
    const leftOut = [
      ...kept.map((leg) => ({ name: nameOf(leg), reason: refusals.get(leg) ?? drain.obstacleTo(leg) ?? "" })),
      ...legs
        .filter(({ sessions }) => isUnread(sessions))
        .map((leg) => ({ name: nameOf(leg), reason: "Its BGP sessions could not be read." })),
      ...doubtful.map((leg) => ({
        name: nameOf(leg),
        reason: "Fabric does not name its switch or IBX, so it may be on this one.",
      })),
    ];
    const unrouted = withoutBgp(
      legs.filter(({ sessions = [] }) => ifRead(sessions)?.length === 0),
      drain,
    );
    const alreadyShut = legs.filter((leg) => ifRead(leg.sessions)?.length && !enabled.includes(leg));

    const names = (some: Leg[]) => listed(some.map((leg) => namesOf([leg])));
    const decisions = [
      forced.length > 0 && { choice: `Shut ${names(forced)}`, reason: "Named in include, although not safe to shut." },
      alreadyShut.length > 0 && { choice: `Skip ${names(alreadyShut)}`, reason: "BGP is shut there already." },
      legs.length === 0 && {
        choice: "Shut nothing",
        reason: `Fabric shows no connection in service on ${wordsFor(element)}.`,
      },
      ...safe.map((leg) => ({
        choice: `Shut ${namesOf([leg])}`,
        reason: `Its traffic moves to ${namesOf(drain.takersOf(leg))}, with no route lost and no overload measured.`,
      })),
    ].filter((decision) => decision !== false);
    const remainingWork = [
      shut.length > 0 && "After the maintenance, propose undo with this change_id to bring the traffic back.",
      kept.length > 0 &&
        `BGP stays enabled on ${counted(kept.length, "connection")} of ${wordsFor(element)}. Mend each reason and drain again, or name it in include to accept the loss.`,
      hasHidden &&
        "It also carries connections of projects that this server may not read. Their owners have to drain those.",
      element.kind === "ibx" &&
        "Fabric does not say which IBX a Cloud Router or a provider's side is in. Ask Equinix whether those are affected.",
      !measuresLayer2 &&
        "The traffic of so many layer-2 links was not read. fabric_check_resilience with if_down says whether their partners have the room.",
      ...unrouted.remainingWork,
    ].filter((work) => work !== false);
    const steps = await Promise.all(shut.map((leg) => shutDownStep(context.estate, leg)));
    return {
      headline: { action: `Drain ${shut.length} of ${counted(legs.length, "link")} on ${wordsFor(element)}` },
      steps: steps.map((step, index) => ({ id: `shut-${index + 1}`, ...step })),
      decisions,
      leftOut: [...leftOut, ...unrouted.leftOut],
      remainingWork,
    };
  },
});
