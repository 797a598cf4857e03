import { checkHealth } from "../insight/health-check.ts";
import type { Job } from "../insight/job.ts";
import { projectNamer } from "../insight/projects.ts";
import type { Inventory, Scope } from "../network/inventory.ts";
import { type End, type EndKind, endName } from "../resources/connections/model.ts";
import { METROS } from "../resources/metros/search.ts";
import { byUuid } from "../util/lists.ts";
import { LIMITS, leftOut, type PartCutter } from "./bounds.ts";
import type { MapPart, ViewLink, ViewMetro, ViewNode } from "./data.ts";
import { findingsShown } from "./findings.ts";
import { statesOf } from "./states.ts";
import { worstFirst } from "./wording.ts";

const OWN_LISTS = [
  ["ports", "port"],
  ["routers", "router"],
  ["networks", "network"],
] as const;

const NODE_KINDS: Partial<Record<EndKind, ViewNode["kind"]>> = {
  port: "port",
  router: "router",
  network: "network",
  profile: "provider",
  device: "device",
};

/** A provider is met in each metro apart. Two ends that Fabric does not identify are not taken to be the same. */
function nodeOfEnd(end: End, idIfUnknown: string, { all }: Inventory): ViewNode {
  const kind = NODE_KINDS[end.kind] ?? "other";
  const id = end.uuid === undefined ? idIfUnknown : kind === "provider" ? `${end.uuid} ${end.metro}` : end.uuid;
  const isUnread = OWN_LISTS.some(([list, own]) => own === kind && !all[list]);
  return {
    id,
    kind,
    name: endName(end) ?? end.kind,
    metro: kind === "network" ? undefined : end.metro,
    ...(isUnread && { state: "unknown", status: "Not read" }),
  };
}

export async function readMap(job: Job, scope: Scope): Promise<PartCutter<MapPart>> {
  const [health, projectOf, places] = await Promise.all([
    checkHealth(job, scope),
    projectNamer(job),
    job.attempt("metros, so their places on the map are unknown", job.estate.all(METROS)),
  ]);
  const { inventory } = health;
  const states = statesOf(health);
  const described = (item: { uuid: string; name?: string; projectId?: string; bandwidthMbps?: number }) => ({
    id: item.uuid,
    name: item.name ?? item.uuid,
    project: projectOf(item),
    mbps: item.bandwidthMbps,
    ...states(item.uuid),
  });

  const own = OWN_LISTS.flatMap(([list, kind]) =>
    (inventory.scoped[list] ?? []).map((item): ViewNode => {
      const metro = kind === "network" ? undefined : item.metro;
      return { ...described(item), kind, metro, ibx: "ibx" in item ? item.ibx : undefined };
    }),
  );
  const nodes = new Map(own.map((node) => [node.id, node]));
  function nodeAt(end: End, idIfUnknown: string): string {
    const node = nodeOfEnd(end, idIfUnknown, inventory);
    if (!nodes.has(node.id)) nodes.set(node.id, node);
    return node.id;
  }
  const services = new Map<string, number>();
  const links = inventory.scoped.connections.map((connection): ViewLink => {
    const { uuid, a, z, redundancyGroup: group, redundancyPriority } = connection;
    if (group && !services.has(group)) services.set(group, services.size);
    return {
      ...described(connection),
      kind: "connection",
      a: nodeAt(a, `${uuid} a`),
      z: nodeAt(z, `${uuid} z`),
      isSecondary: redundancyPriority === "SECONDARY" || undefined,
      service: group ? services.get(group) : undefined,
    };
  });

  const metroByCode = byUuid(places);
  function metroOf(code: string): ViewMetro {
    const { name, longitude, latitude } = metroByCode.get(code) ?? {};
    return { code, name, at: longitude === undefined || latitude === undefined ? undefined : [longitude, latitude] };
  }
  const { project_id, metro, resource } = inventory.scope;
  const asked = [project_id && projectOf({ uuid: "", projectId: project_id }), metro, resource?.name ?? resource?.uuid];
  const findings = findingsShown(health.findings);

  return (share) => {
    const keptLinks = worstFirst(links).slice(0, LIMITS.connections * share);
    const ends = new Set(keptLinks.flatMap(({ a, z }) => [a, z]));
    const otherOwn = worstFirst(own.filter(({ id }) => !ends.has(id)));
    const keptOwn = otherOwn.slice(0, LIMITS.unconnected * share);
    const keptNodes = [...[...nodes.values()].filter(({ id }) => ends.has(id)), ...keptOwn];
    const keptFindings = findings.slice(0, LIMITS.findings * share);
    return {
      part: {
        scope: asked.flatMap((word) => word ?? []),
        metros: [...new Set(keptNodes.flatMap((node) => node.metro ?? []))].map(metroOf),
        nodes: keptNodes,
        links: keptLinks,
        findings: keptFindings,
      },
      gaps: [
        ...leftOut("connections", links, keptLinks),
        ...leftOut("ports, routers and networks with no connection on the map", otherOwn, keptOwn),
        ...leftOut("findings", findings, keptFindings),
      ],
    };
  };
}
