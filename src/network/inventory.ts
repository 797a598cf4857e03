import { MOST_VALUES } from "../query/dialect.ts";
import type { Estate } from "../query/estate.ts";
import { distinct, type Resource } from "../query/resource.ts";
import { folded } from "../query/spelling.ts";
import type { Connection } from "../resources/connections/model.ts";
import { CONNECTIONS } from "../resources/connections/search.ts";
import { METROS } from "../resources/metros/search.ts";
import type { Network } from "../resources/networks/model.ts";
import { NETWORKS } from "../resources/networks/search.ts";
import type { Port } from "../resources/ports/model.ts";
import { PORTS } from "../resources/ports/search.ts";
import { isProjectId, PROJECTS } from "../resources/projects/search.ts";
import type { Router } from "../resources/routers/model.ts";
import { ROUTERS } from "../resources/routers/search.ts";
import type { ServiceToken } from "../resources/service-tokens/model.ts";
import { SERVICE_TOKENS } from "../resources/service-tokens/search.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { Failure } from "../util/failure.ts";
import { isUuid } from "../util/ids.ts";
import type { JsonRecord } from "../util/json.ts";
import { byUuid, chunks } from "../util/lists.ts";
import { endIdsOf, endsOf } from "./links.ts";
import type { Attempt } from "./reader.ts";

/** What an inventory is read through. An insight tool's job is one. */
export interface InventorySource {
  estate: Estate;
  attempt: Attempt;
}

/** What a question or a recipe is about. Each is an id or a name, and all that are given must hold. */
export interface Scope {
  project_id?: string;
  metro?: string;
  resource?: string;
}

const NAMEABLE = ["ports", "routers", "networks"] as const;
interface Views {
  ports: Port;
  routers: Router;
  networks: Network;
  service_tokens: ServiceToken;
}
type Extra = keyof Views;
type Member = Connection | Views[Extra];
const LISTS: { [Name in Extra]: Resource<Views[Name]> } = {
  ports: PORTS,
  routers: ROUTERS,
  networks: NETWORKS,
  service_tokens: SERVICE_TOKENS,
};

/** A list is absent when it was not asked for or could not be read. */
export type ResourceLists = { connections: Connection[] } & { [Name in Extra]?: Views[Name][] };

export interface Focus {
  uuid: string;
  name?: string;
  kind: string;
  dead?: boolean;
}

export interface Inventory {
  /** Dead rows too, and rows outside the scope, where a link's partner can be. Around one resource, only its links. */
  all: ResourceLists;
  /** The live rows in scope. */
  scoped: ResourceLists;
  covers(member: Member): boolean;
  /** The scope as it was understood. */
  scope: { project_id?: string; metro?: string; resource?: Focus };
}

export async function projectOf(
  { estate }: Pick<InventorySource, "estate">,
  nameOrId: string | undefined,
): Promise<string | undefined> {
  if (nameOrId === undefined) return undefined;
  const id = isProjectId(nameOrId) ? nameOrId.toLowerCase() : (await estate.find(PROJECTS, nameOrId)).uuid;
  estate.admitProject(id);
  return id;
}

export async function metroOf(
  { estate }: InventorySource,
  nameOrCode: string | undefined,
): Promise<string | undefined> {
  return nameOrCode === undefined ? undefined : (await estate.find(METROS, nameOrCode)).code;
}

const uniqueByUuid = <Row extends { uuid: string }>(rows: Row[]) => [...byUuid(rows).values()];

function namedResources({ connections, ports = [], routers = [], networks = [] }: ResourceLists): Focus[] {
  const own = Object.entries({ connection: connections, port: ports, router: routers, network: networks }).flatMap(
    ([kind, rows]) => rows.map(({ uuid, name, dead }): Focus => ({ kind, uuid, name, dead: dead || undefined })),
  );
  // Providers and virtual devices are known by the connections that end on them.
  const ends = connections.flatMap(endsOf).flatMap(({ kind, uuid, name }) => (uuid ? [{ kind, uuid, name }] : []));
  return uniqueByUuid([...ends, ...own]);
}

/** The resources that have this id or whole name. Live ones win over dead ones. */
export function matchesIn(all: ResourceLists, nameOrId: string): Focus[] {
  const matches = namedResources(all).filter(({ uuid, name }) =>
    [folded(uuid), folded(name)].includes(folded(nameOrId)),
  );
  return matches.some(({ dead }) => !dead) ? matches.filter(({ dead }) => !dead) : matches;
}

export function focusIn(all: ResourceLists, nameOrId: string): Focus {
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
  const names = namedResources(all).flatMap(({ name }) => name ?? []);
  throw new Failure(
    "not_found",
    `No connection, port, router or network that can be read here is ${quoted(nameOrId)}.${caveat}${didYouMean(nameOrId, names)}`,
    { next: "Find it with fabric_search." },
  );
}

function placeOf(member: Member): { metros: (string | undefined)[]; holders: (string | undefined)[] } {
  if ("a" in member) return { metros: [member.a.metro, member.z.metro], holders: endIdsOf(member) };
  if ("end" in member) return { metros: [member.end.metro], holders: [member.end.uuid] };
  return { metros: [member.metro], holders: [] };
}

export interface InventoryNeeds {
  lists: readonly Extra[];
  /** Whether a connection in focus brings in its partners and what they end on. */
  withNeighbours?: boolean;
  /** The one resource whose connections are enough, if not the scope's; or null if all are needed. */
  around?: string | null;
}

// Past this, asking for each group takes longer than reading the list.
const MOST_GROUPS = 5 * MOST_VALUES;

async function connectionsWhere({ estate }: InventorySource, ...alternatives: JsonRecord[]): Promise<Connection[]> {
  const found = await Promise.all(alternatives.map((where) => estate.all(CONNECTIONS, { where, includeDead: true })));
  return uniqueByUuid(found.flat());
}

/** The connections that end on something, dead ones too. */
export async function connectionsOn(source: InventorySource, { kind, uuid }: Focus): Promise<Connection[]> {
  const filters: Record<string, JsonRecord> = {
    router: { router_uuid: uuid },
    port: { port_uuid: uuid },
    network: { network_uuid: uuid },
  };
  const found = await connectionsWhere(source, filters[kind] ?? {});
  return found.filter((connection) => endIdsOf(connection).includes(uuid));
}

/** The connections that a question about one resource needs. If a narrow search cannot find it, all are read. */
async function connectionsAround(
  source: InventorySource,
  nameOrId: string,
  others: Promise<Omit<ResourceLists, "connections">>,
  withPartners = false,
): Promise<Connection[]> {
  const asking = connectionsWhere(source, isUuid(folded(nameOrId)) ? { uuid: nameOrId } : { name: nameOrId });
  const [sameName, lists] = await Promise.all([asking, others]);
  const [focus, secondMatch] = matchesIn({ ...lists, connections: sameName }, nameOrId);
  if (secondMatch) return sameName;
  if (!focus || focus.dead) return connectionsWhere(source, {});
  const own = focus.kind === "connection" ? sameName : await connectionsOn(source, focus);
  const groups = withPartners ? distinct(...own.map(({ redundancyGroup }) => redundancyGroup)) : [];
  if (groups.length > MOST_GROUPS) return connectionsWhere(source, {});
  const partners = chunks(groups, MOST_VALUES).map((some) => ({ redundancy_group: some }));
  return uniqueByUuid([...own, ...(await connectionsWhere(source, ...partners))]);
}

/** Reads every list at once, and works out what is in scope. Only the connections are indispensable. */
export async function readInventory(source: InventorySource, asked: Scope, needs: InventoryNeeds): Promise<Inventory> {
  const { lists, withNeighbours, around = asked.resource } = needs;
  const wanted = new Set([...lists, ...(asked.resource ? NAMEABLE : [])]);
  const read = async <Name extends Extra>(name: Name) =>
    wanted.has(name) ? source.attempt(name, source.estate.all(LISTS[name], { includeDead: true })) : undefined;
  const nameable = Promise.all([read("ports"), read("routers"), read("networks")]).then(
    ([ports, routers, networks]) => ({ ports, routers, networks }),
  );
  const [connections, { ports, routers, networks }, service_tokens, project_id, metro] = await Promise.all([
    around ? connectionsAround(source, around, nameable, withNeighbours) : connectionsWhere(source, {}),
    nameable,
    read("service_tokens"),
    projectOf(source, asked.project_id),
    metroOf(source, asked.metro),
  ]);
  const all = { connections, ports, routers, networks, service_tokens };
  const resource = asked.resource === undefined ? undefined : focusIn(all, asked.resource);

  const centre = withNeighbours ? connections.find(({ uuid }) => uuid === resource?.uuid) : undefined;
  const legs = connections.filter(
    (leg) => leg === centre || (centre?.redundancyGroup && leg.redundancyGroup === centre.redundancyGroup),
  );
  const near = new Set([resource?.uuid, ...legs.flatMap((leg) => [leg.uuid, ...endIdsOf(leg)])]);
  const covers = (member: Member) => {
    const { metros, holders } = placeOf(member);
    return (
      (!project_id || member.projectId === project_id) &&
      (!metro || metros.includes(metro)) &&
      (!resource || near.has(member.uuid) || holders.includes(resource.uuid))
    );
  };
  const live = <Row extends Member>(rows: Row[]) => rows.filter((row) => !row.dead && covers(row));
  const scoped: ResourceLists = {
    connections: live(connections),
    ports: ports && live(ports),
    routers: routers && live(routers),
    networks: networks && live(networks),
    service_tokens: service_tokens && live(service_tokens),
  };
  return { all, scoped, covers, scope: { project_id, metro, resource } };
}
