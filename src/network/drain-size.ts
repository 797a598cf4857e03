// Whether a drain fits in one plan. Judging a leg takes about 17 reads, and counting it takes one.
import { checkFailed } from "../change/fields.ts";
import { mayBeInService } from "../fabric/status.ts";
import { type Connection, refOf } from "../resources/connections/model.ts";
import { quoted } from "../util/escape.ts";
import { byUuid, chunks, groupBy } from "../util/lists.ts";
import { enabledSessionsOf } from "./drain.ts";
import { elementsOf } from "./elements.ts";
import type { ResourceLists } from "./inventory.ts";
import { routerUuidOf, servicesOf } from "./links.ts";
import type { NetworkReader } from "./reader.ts";

// A result cuts a long sentence, and each refusal names the next ones.
const MOST_PARTS_NAMED = 6;

interface DrainScope {
  all: ResourceLists;
  /** What is drained, in words. */
  words: string;
  /** The connections that are certain to be on it. */
  on: Connection[];
  /** The uuids of those and of the ones that may be on it. */
  affected: ReadonlySet<string>;
  /** The uuids of those to shut whatever is lost. */
  included: string[];
}

/** The connections on it that could each take a step, as far as the list of connections shows. */
function candidatesIn({ all, on, affected, included }: DrainScope): Connection[] {
  const elsewhere = servicesOf(all.connections.filter((each) => mayBeInService(each) && !affected.has(each.uuid)));
  return on.filter(
    (each) => routerUuidOf(each) && (elsewhere.has(each.redundancyGroup ?? "") || included.includes(each.uuid)),
  );
}

/** The routers, or else the ports, that fit in a plan and whose drain shuts nothing outside this one. Largest first. */
function partsOf({ all, on }: DrainScope, candidates: Connection[], mostSteps: number): string[] {
  const [ports, inside] = [byUuid(all.ports), new Set(on)];
  const holdersOf = (connection: Connection) =>
    elementsOf(connection, ports).filter(({ kind }) => kind === "router" || kind === "port");
  const outside = all.connections.filter((each) => routerUuidOf(each) && mayBeInService(each) && !inside.has(each));
  const shared = new Set(outside.flatMap(holdersOf).map(({ id }) => id));
  const parts = [...groupBy(candidates.flatMap(holdersOf), ({ id }) => id).values()]
    .map((same) => ({ ...same[0], count: same.length }))
    .filter(({ id, count }) => count <= mostSteps && !shared.has(id))
    .sort((a, b) => b.count - a.count);
  const routers = parts.filter(({ kind }) => kind === "router");
  return (routers.length ? routers : parts).map(
    ({ kind, id, name, count }) => `${kind} ${quoted(name ?? id)} (${count})`,
  );
}

/** Refuses a drain of more connections than a plan has steps, before their routes and traffic are read. */
export async function requireOnePlan(reader: NetworkReader, scope: DrainScope, mostSteps: number): Promise<void> {
  const candidates = candidatesIn(scope);
  if (candidates.length <= mostSteps) return;
  let enabled = 0;
  for (const some of chunks(candidates, mostSteps + 1)) {
    await Promise.all(reader.keep(some).map((each) => reader.readSessions(refOf(each))));
    enabled += [...reader.network(some).legs.values()].filter((leg) => enabledSessionsOf(leg).length > 0).length;
    if (enabled <= mostSteps) continue;
    const parts = partsOf(scope, candidates, mostSteps);
    const how = parts.length
      ? `Propose traffic_drain for one of these at a time: ${parts.slice(0, MOST_PARTS_NAMED).join(", ")}.`
      : `Shut up to ${candidates.length - mostSteps} of them first: each by its name with traffic_drain, or together in a plan of routing_protocol_update steps.`;
    throw checkFailed(
      `Draining ${scope.words} takes a step for each of up to ${candidates.length} connections with BGP, and a plan holds ${mostSteps}.`,
      `${how} Then propose this drain again: it takes the rest once ${mostSteps} or fewer are left.`,
    );
  }
}
