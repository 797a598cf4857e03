// Which part of the network some alterations touch. Each read starts as soon as the ids that it needs are known.

import type { Alteration, ConnectionRef } from "../change/alteration.ts";
import { mayBeInService } from "../fabric/status.ts";
import type { Estate } from "../query/estate.ts";
import { distinct } from "../query/resource.ts";
import type { Connection } from "../resources/connections/model.ts";
import { refOf } from "../resources/connections/model.ts";
import { type AlteringStep, canLoseRoutes, refsIn, standInsOf } from "./alter.ts";
import { NetworkReader } from "./reader.ts";
import type { NetworkState } from "./state.ts";

/** What has to be known of a service. */
interface Needs {
  sessions?: boolean;
  traffic?: boolean;
  /** Its routers' tables, and what each leg advertises. */
  snapshots?: boolean;
  /** Also what each leg receives, and its filters and aggregations. */
  policies?: boolean;
  /** The other services on its router, which are sent its routes. */
  neighbours?: boolean;
}

function needsOf(alteration: Alteration): Needs {
  if (alteration.kind === "add_connection" || alteration.kind === "move") return {};
  if (alteration.kind === "resize") {
    const shrinks = alteration.toMbps < (alteration.fromMbps ?? Infinity);
    return { sessions: shrinks, traffic: shrinks };
  }
  const neighbours = canLoseRoutes(alteration);
  return { sessions: true, snapshots: true, policies: true, traffic: neighbours, neighbours };
}

/** The account's own ports under a connection. The far end of one to or from somebody else is theirs. */
function ownPortsOf({ a, z, direction }: Connection): string[] {
  const ends = direction === "INCOMING" ? [z] : direction === "OUTGOING" ? [a] : [a, z];
  return distinct(...ends.map((end) => (end.kind === "port" ? end.portUuid : undefined)));
}

async function readRouting(reader: NetworkReader, ref: ConnectionRef, { sessions, snapshots, policies }: Needs) {
  if (!ref.router) return;
  const exists = !reader.planned.has(ref.uuid);
  await Promise.all([
    snapshots && reader.readRouter(ref.router, policies),
    exists && sessions && reader.readSessions(ref),
    exists && snapshots && reader.readTable("advertised", ref),
    exists && policies && reader.readTable("received", ref),
    exists && policies && reader.readPolicies(ref),
  ]);
}

async function readService(reader: NetworkReader, legs: Connection[], needs: Needs) {
  const serving = legs.filter(mayBeInService);
  // The traffic of a lone leg matters only if the leg shrinks. If it stops, everything is lost.
  const measured = needs.traffic && (serving.length > 1 || !needs.neighbours) ? serving : [];
  const ports = legs.filter(({ dead }) => !dead).flatMap(ownPortsOf);
  await Promise.all([
    ...ports.map((uuid) => reader.readEnd({ kind: "port", uuid })),
    ...serving.map((leg) => readRouting(reader, refOf(leg), needs)),
    ...measured.map(({ uuid }) => reader.readTraffic(uuid)),
  ]);
}

/** The services that share a router with an altered leg, and so are sent its routes. */
async function readNeighbours(reader: NetworkReader, router: string) {
  const members = (await reader.readMembers(router)).filter(mayBeInService).map(refOf);
  // Of their legs on other routers, it is enough to know what they are sent.
  const readSent = (ref: ConnectionRef) => [
    readRouting(reader, ref, { sessions: true, snapshots: true }),
    ref.router && reader.readPolicies(ref),
  ];
  const readPartners = async () => {
    const partners = await reader.readGroups(members.map(({ group }) => group));
    await Promise.all(partners.filter(mayBeInService).map(refOf).flatMap(readSent));
  };
  await Promise.all([
    ...members.map((ref) => readRouting(reader, ref, { sessions: true, snapshots: true, policies: true })),
    readPartners(),
  ]);
}

/** Starts from what the alteration says of the connection, and again from the connection itself once that has come. */
async function readAround(reader: NetworkReader, ref: ConnectionRef, needs: Needs) {
  const from = ({ uuid, router }: ConnectionRef, legs: Promise<Connection[]>) =>
    Promise.all([
      readRouting(reader, { uuid, router }, needs),
      needs.neighbours && router && reader.once(`neighbours ${router}`, () => readNeighbours(reader, router)),
      legs.then((found) => readService(reader, found, needs)),
    ]);
  const fromRecord = async () => {
    const connection = !reader.planned.has(ref.uuid) && (await reader.readConnection(ref.uuid));
    if (connection) await from(refOf(connection), reader.readLegs(connection));
  };
  await Promise.all([from(ref, reader.readGroups([ref.group])), fromRecord()]);
}

/** A router whose limits change, and where else its peers' routes arrive. */
async function readLimited(reader: NetworkReader, router: string) {
  const readServices = async () =>
    reader.readGroups((await reader.readMembers(router)).map(({ redundancyGroup }) => redundancyGroup));
  await Promise.all([reader.readRouter(router, true), readServices()]);
}

async function readAltered(reader: NetworkReader, alteration: Alteration, step: AlteringStep) {
  const refs = refsIn(alteration, step);
  const reads: Promise<unknown>[] = refs.map((ref) => readAround(reader, ref, needsOf(alteration)));
  if (alteration.kind === "add_connection") reads.push(reader.readEnd(alteration.a), reader.readEnd(alteration.z));
  if (alteration.kind === "move") reads.push(reader.readEnd(alteration.a));
  if (alteration.kind === "resize") reads.push(reader.readAlerts(alteration.connection.uuid, alteration.streams));
  if (alteration.kind === "route_limits" && alteration.lower) reads.push(readLimited(reader, alteration.router));
  if ("policy" in alteration && refs.length) reads.push(reader.readPolicy(alteration.policy));
  await Promise.all(reads);
}

export async function readTouched(reader: NetworkReader, steps: readonly AlteringStep[]): Promise<void> {
  for (const id of steps.flatMap((step) => Object.values(standInsOf(step)))) reader.planned.add(id);
  const altered = steps.flatMap((step) => (step.alters ?? []).map((alteration) => ({ alteration, step })));
  // Asked for together, many redundancy groups take one search.
  const groups = altered.flatMap(({ alteration, step }) => refsIn(alteration, step)).map(({ group }) => group);
  await Promise.all([
    reader.readGroups(groups),
    ...altered.map(({ alteration, step }) => readAltered(reader, alteration, step)),
  ]);
}

/** The legs of a service as their snapshots show them, which is enough to compare them with each other. */
export async function readSnapshots(reader: NetworkReader, legs: Connection[]): Promise<void> {
  const read = (leg: Connection) => readRouting(reader, refOf(leg), { sessions: true, snapshots: true });
  await Promise.all(reader.keep(legs).filter(mayBeInService).map(read));
}

/** The part of the network that these steps touch, fresh. */
export async function readNetwork(estate: Estate, steps: readonly AlteringStep[]): Promise<NetworkState> {
  const reader = new NetworkReader(estate, await estate.now());
  await readTouched(reader, steps);
  return reader.network();
}
