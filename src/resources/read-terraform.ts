// Chooses the resources that a search stands for in Terraform, and reads each with what belongs to it.
import { isForbidden } from "../fabric/client/errors.ts";
import type { Estate } from "../query/estate.ts";
import type { Gatherer } from "../query/gathered.ts";
import type { Item } from "../query/item.ts";
import type { Resource } from "../query/resource.ts";
import { type Filters, Selection } from "../query/selection.ts";
import { quoted } from "../util/escape.ts";
import type { JsonRecord } from "../util/json.ts";
import { byUuid, groupBy } from "../util/lists.ts";
import { routerEnd } from "./connections/model.ts";
import { CONNECTIONS } from "./connections/search.ts";
import { connectionInTerraform } from "./connections/terraform.ts";
import { NETWORKS } from "./networks/search.ts";
import { networkInTerraform } from "./networks/terraform.ts";
import { PROJECTS } from "./projects/search.ts";
import { AGGREGATION, attachmentsOn, attachmentsOnRouter, FILTER, type PolicyKind } from "./route-policies/search.ts";
import { attachmentInTerraform, policyInTerraform, rulesInTerraform } from "./route-policies/terraform.ts";
import { ROUTERS } from "./routers/search.ts";
import { routerInTerraform } from "./routers/terraform.ts";
import { protocolsInTerraform } from "./routing-protocols/terraform.ts";
import { isStanding, type TerraformResource } from "./terraform-resource.ts";

const MOST_PROJECTS_NAMED = 10;

/** Gives each resource, followed by those that belong to it. */
type ReadResources = (job: Gatherer, filters: Filters) => Promise<TerraformResource[]>;

interface RoutedLink {
  uuid: string;
  name?: string;
  routerId: string;
}

/** Dead rows are read too, so that the file can name them. */
async function selected<View extends Item, Kept>(
  estate: Estate,
  resource: Resource<View>,
  filters: Filters,
  keep: (view: View, row: JsonRecord) => Kept,
): Promise<Kept[]> {
  const selection = await Selection.of(estate, resource, { ...filters, includeDead: true });
  return (await selection.scan(keep)).kept;
}

/** Aggregations need an entitlement, and an account without it could otherwise export nothing. It is told what is missing. */
function unlessUnentitled<Found>(job: Gatherer, what: string, reading: Promise<Found[]>): Promise<Found[]> {
  return reading.catch(async (error) => {
    if (!isForbidden(error)) throw error;
    await job.attempt(what, reading);
    return [];
  });
}

async function readAttachments(job: Gatherer, kind: PolicyKind, links: RoutedLink[]) {
  const { estate } = job;
  const linksById = byUuid(links);
  const onRouter = ({ routerId }: RoutedLink) => attachmentsOnRouter(estate, kind, routerId);
  const onLink = async ({ uuid }: RoutedLink) =>
    (await attachmentsOn(estate, kind, uuid)).map((attachment) => ({ ...attachment, connectionUuid: uuid }));
  // One request covers a whole router, but under a project list a connection's router can be outside the list.
  const reads = estate.scope.projects
    ? job.sweep(linksById, onLink, `${kind.name} attachments`)
    : job.sweep(new Map(links.map((link) => [link.routerId, link])), onRouter, `${kind.name} attachments`);
  return (await reads).flat().flatMap((attachment) => {
    const link = linksById.get(attachment.connectionUuid);
    return link ? { linkId: link.uuid, resource: attachmentInTerraform(kind, attachment, link) } : [];
  });
}

const readConnections: ReadResources = async (job, filters) => {
  const connections = await selected(job.estate, CONNECTIONS, filters, (connection, row) => {
    const { uuid, name } = connection;
    const routerId = isStanding(connection) ? routerEnd(connection)?.uuid : undefined;
    return { resource: connectionInTerraform(connection, row), link: routerId ? { uuid, name, routerId } : undefined };
  });
  const links = connections.flatMap(({ link }) => link ?? []);
  const readProtocols = async (link: RoutedLink) =>
    (await protocolsInTerraform(job.estate, link)).map((resource) => ({ linkId: link.uuid, resource }));
  const [protocols, ...attachments] = await Promise.all([
    job.sweep(byUuid(links), readProtocols, "routing protocols"),
    readAttachments(job, FILTER, links),
    unlessUnentitled(job, "attachments of route aggregations", readAttachments(job, AGGREGATION, links)),
  ]);
  const parts = groupBy([...protocols, ...attachments].flat(), ({ linkId }) => linkId);
  return connections.flatMap(({ resource }) => [
    resource,
    ...(parts.get(resource.id) ?? []).map((part) => part.resource),
  ]);
};

function readPolicies(kind: PolicyKind): ReadResources {
  return async (job, filters) => {
    const policies = await selected(job.estate, kind.resource, filters, (policy, row) =>
      policyInTerraform(kind, policy, row),
    );
    const withRules = async (policy: TerraformResource) =>
      policy.leftOut ? [policy] : [policy, ...(await rulesInTerraform(job.estate, kind, policy.id))];
    const byId = new Map(policies.map((policy) => [policy.id, policy]));
    return (await job.sweep(byId, withRules, `${kind.name} rules`)).flat();
  };
}

const readRouters: ReadResources = ({ estate }, filters) => selected(estate, ROUTERS, filters, routerInTerraform);

const readNetworks: ReadResources = ({ estate }, filters) => selected(estate, NETWORKS, filters, networkInTerraform);

const readProjects: ReadResources = async (job, filters) => {
  const { projectId, includeDead: _, ...others } = filters;
  // Listing projects needs a right of its own, so they are listed only to apply a filter.
  const isFiltered = Object.values(others).some((filter) => filter !== undefined);
  const projects = isFiltered ? await job.estate.all(PROJECTS, filters) : undefined;
  if (projects?.length === 0) return [];
  // `name` matches part of a name, so "Production" also brings "Non-Production".
  if (projects && projects.length > 1) {
    const names = projects.slice(0, MOST_PROJECTS_NAMED).map(({ name, uuid }) => quoted(name ?? uuid));
    const shown = names.join(", ") + (names.length < projects.length ? " and others" : "");
    job.note(`${projects.length} projects match, and all are exported: ${shown}. For one alone, use project_id.`);
  }
  const inProjects = projects ? { where: { project_id: projects.map(({ uuid }) => uuid) } } : { projectId };
  const lists = await Promise.all([
    readRouters(job, inProjects),
    readNetworks(job, inProjects),
    readPolicies(FILTER)(job, inProjects),
    unlessUnentitled(job, "route aggregations", readPolicies(AGGREGATION)(job, inProjects)),
    readConnections(job, inProjects),
  ]);
  return lists.flat();
};

/** By the `resource` of a search. A project stands for everything in it. */
export const TERRAFORM_READS = {
  projects: readProjects,
  connections: readConnections,
  routers: readRouters,
  networks: readNetworks,
  route_filters: readPolicies(FILTER),
  route_aggregations: readPolicies(AGGREGATION),
};
