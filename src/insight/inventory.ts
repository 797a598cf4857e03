import { endsOf, holdersOf } from "../analysis/links.ts";
import { withheld } from "../estate/project-list.ts";
import type { Connection } from "../estate/resources/connections.ts";
import type { ViewOf } from "../estate/resources/index.ts";
import { isProjectId } from "../estate/resources/projects.ts";
import { quoted } from "../text/escape.ts";
import { Failure } from "../text/failure.ts";
import { didYouMean } from "../text/nearest.ts";
import { type Named, named } from "./findings.ts";
import type { Job } from "./job.ts";

/** What a question is about. Each is an id or a name, and all that are given must hold. */
export interface Scope {
  project_id?: string;
  metro?: string;
  resource?: string;
}

const NAMEABLE = ["ports", "routers", "networks"] as const;
type Extra = (typeof NAMEABLE)[number] | "service_tokens";
type Member = ViewOf<Extra | "connections">;

/** A list is absent when it was not asked for or could not be read. */
export type Holdings = { connections: Connection[] } & { [Name in Extra]?: ViewOf<Name>[] };

export interface Focus extends Named {
  kind: string;
  dead?: boolean;
}

export interface Inventory {
  /** Everything, dead rows too: a link's partner can be outside the scope. */
  all: Holdings;
  /** The live rows in scope. */
  scoped: Holdings;
  covers(member: Member): boolean;
  /** The scope as it was understood. */
  scope: { project_id?: string; metro?: string; resource?: Focus };
}

export async function projectOf({ estate }: Job, nameOrId: string | undefined): Promise<string | undefined> {
  if (nameOrId === undefined) return undefined;
  const id = isProjectId(nameOrId) ? nameOrId.toLowerCase() : (await estate.find("projects", nameOrId)).uuid;
  if (estate.scope.projects?.has(id) === false) throw withheld("outside", "That project");
  return id;
}

export async function metroOf({ estate }: Job, nameOrCode: string | undefined): Promise<string | undefined> {
  return nameOrCode === undefined ? undefined : (await estate.find("metros", nameOrCode)).code;
}

const folded = (text = "") => text.normalize().trim().toLowerCase();

function nameables({ connections, ports = [], routers = [], networks = [] }: Holdings): Focus[] {
  const own = Object.entries({ connection: connections, port: ports, router: routers, network: networks }).flatMap(
    ([kind, rows]) => rows.map((row): Focus => ({ kind, ...named(row), dead: row.dead || undefined })),
  );
  // Providers and virtual devices are known by the connections that end on them.
  const ends = connections.flatMap(endsOf).flatMap(({ kind, uuid, name }) => (uuid ? [{ kind, uuid, name }] : []));
  return [...new Map([...ends, ...own].map((focus) => [focus.uuid, focus])).values()];
}

/** The resources that have this id or whole name. Live ones win over dead ones. */
export function matchesIn(all: Holdings, nameOrId: string): Focus[] {
  const matches = nameables(all).filter(({ uuid, name }) => [uuid, name].map(folded).includes(folded(nameOrId)));
  return matches.some(({ dead }) => !dead) ? matches.filter(({ dead }) => !dead) : matches;
}

export function focusIn(all: Holdings, nameOrId: string): Focus {
  const matches = matchesIn(all, nameOrId);
  if (matches[0] && matches.length === 1) return matches[0];
  if (matches.length) {
    throw new Failure("ambiguous_name", `${matches.length} resources match ${quoted(nameOrId)}.`, {
      next: "Call again with the UUID of the candidate that is meant. Ask the person if that is not clear.",
      details: { candidates: matches.slice(0, 20) },
    });
  }
  const unread = NAMEABLE.filter((kind) => !all[kind]);
  const caveat = unread.length ? ` The list of ${unread.join(" and ")} could not be read.` : "";
  const names = nameables(all).flatMap(({ name }) => name ?? []);
  throw new Failure(
    "not_found",
    `No connection, port, router or network that can be read here is ${quoted(nameOrId)}.${caveat}${didYouMean(nameOrId, names)}`,
    { next: "Find it with fabric_search." },
  );
}

function placeOf(member: Member): { metros: (string | undefined)[]; holders: (string | undefined)[] } {
  if ("a" in member) return { metros: [member.a.metro, member.z.metro], holders: holdersOf(member) };
  if ("end" in member) return { metros: [member.end.metro], holders: [member.end.uuid] };
  return { metros: [member.metro], holders: [] };
}

interface Needs {
  lists: readonly Extra[];
  /** Whether a connection in focus brings in its partners and what they end on. */
  withNeighbours?: boolean;
}

/** Reads every list at once, and works out what is in scope. Only the connections are indispensable. */
export async function takeInventory(job: Job, asked: Scope, { lists, withNeighbours }: Needs): Promise<Inventory> {
  const wanted = new Set([...lists, ...(asked.resource ? NAMEABLE : [])]);
  const read = async <Name extends Extra>(name: Name) =>
    wanted.has(name) ? job.attempt(name, job.estate.all(name, { includeDead: true })) : undefined;
  const [connections, ports, routers, networks, service_tokens, project_id, metro] = await Promise.all([
    job.estate.all("connections", { includeDead: true }),
    read("ports"),
    read("routers"),
    read("networks"),
    read("service_tokens"),
    projectOf(job, asked.project_id),
    metroOf(job, asked.metro),
  ]);
  const all = { connections, ports, routers, networks, service_tokens };
  const resource = asked.resource === undefined ? undefined : focusIn(all, asked.resource);

  const centre = withNeighbours ? connections.find(({ uuid }) => uuid === resource?.uuid) : undefined;
  const legs = connections.filter(
    (leg) => leg === centre || (centre?.redundancyGroup && leg.redundancyGroup === centre.redundancyGroup),
  );
  const near = new Set([resource?.uuid, ...legs.flatMap((leg) => [leg.uuid, ...holdersOf(leg)])]);
  const covers = (member: Member) => {
    const { metros, holders } = placeOf(member);
    return (
      (!project_id || member.projectId === project_id) &&
      (!metro || metros.includes(metro)) &&
      (!resource || near.has(member.uuid) || holders.includes(resource.uuid))
    );
  };
  const live = <Row extends Member>(rows: Row[]) => rows.filter((row) => !row.dead && covers(row));
  const scoped: Holdings = {
    connections: live(connections),
    ports: ports && live(ports),
    routers: routers && live(routers),
    networks: networks && live(networks),
    service_tokens: service_tokens && live(service_tokens),
  };
  if (Object.values(scoped).every((rows) => !rows?.length)) job.note("Nothing that is live is in this scope.");
  return { all, scoped, covers, scope: { project_id, metro, resource } };
}

export const scopeShown = ({ scope }: Pick<Inventory, "scope">) =>
  Object.values(scope).some(Boolean) ? scope : "everything";
