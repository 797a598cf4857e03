import { type Call, operationOf } from "../fabric/catalogue.ts";
import { isForbidden, isNotFound } from "../fabric/client/errors.ts";
import { Failure } from "../util/failure.ts";
import { isTokenHandle, isUuid } from "../util/ids.ts";
import { at, type JsonRecord, listAt, textAt } from "../util/json.ts";
import { leavesIn } from "./fabric-filter.ts";
import { projectIdOf } from "./item.ts";
import { resourceOfCollection } from "./references.ts";
import { ITEM_PROPERTIES, type Resource } from "./resource.ts";

const REFERENCE_DATA =
  /^\/(fabric\/v4\/(metros|health|prices|serviceProfiles|companyProfiles|logos|tags|\w+Packages)|ne\/v1\/(deviceTypes|metros|prices))\b/;
const CHILD_PATH = /^\/fabric\/v4\/(\w+|\{asset\})\/\{(\w+)\}\//;
const ADDRESS = /\/v4\/(\w+)\/([^/?]+)(\/[^?])?/;

// What is attached to a connection or a router is part of that one's own configuration.
const MEMBER_LIST = /^\/fabric\/v4\/(?!connections|routers)\w+\/\{\w+\}\/(\w+)(?:\/search)?$/;

export type Membership = "inside" | "outside" | "unknown";

const NO_PROJECT = "Fabric does not say which project it is in, and EQUINIX_MCP_PROJECTS limits this server";

export const withheldNote = `At least one row is left out and not counted: ${NO_PROJECT}.`;

export function withheld(membership: Exclude<Membership, "inside">, what: string): Failure {
  const reason = membership === "outside" ? "it is outside the projects in EQUINIX_MCP_PROJECTS" : NO_PROJECT;
  return new Failure("refused_by_guard_rail", `${what} is withheld: ${reason}.`, {
    next: "Only the operator can change EQUINIX_MCP_PROJECTS.",
  });
}

function unknownIfHidden(error: unknown): Membership {
  if (isNotFound(error) || isForbidden(error)) return "unknown";
  throw error;
}

/** Decides, for one tool call, what belongs to the operator's projects. */
export class ProjectList {
  readonly #projects: ReadonlySet<string>;
  /** The resources that have a project of their own, which can be read by id. */
  readonly #withProject: Resource[];
  readonly #read: (call: Call) => Promise<unknown>;
  readonly #owners = new Map<string, Promise<Membership>>();

  constructor(projects: ReadonlySet<string>, resources: readonly Resource[], read: (call: Call) => Promise<unknown>) {
    this.#withProject = resources.filter(({ get, columns }) => get && columns.project_id);
    this.#projects = projects;
    this.#read = read;
  }

  /** Refuses a call about something outside the list. Resolves to whether its reply still has to be checked. */
  async admit(call: Call): Promise<boolean> {
    const { path } = operationOf(call.operation);
    // A seller's view of a profile, and the price of one of the account's devices, are the account's own.
    if (REFERENCE_DATA.test(path)) return call.query?.viewPoint === "zSide" || !!call.query?.virtualDeviceUuid;
    await this.#admitFilter(call);
    if (call.operation === "validateConnections") return false;
    const [, collection, parameter = ""] = CHILD_PATH.exec(path) ?? [];
    if (!collection) return true;
    if (collection !== "{asset}") await this.#require(collection, call.path?.[parameter] ?? "");
    if (call.path?.asset) await this.#require(call.path.asset, call.path.assetId ?? "");
    // A metro's events are the account's alerts on it, each in some project.
    return !!this.#membersIn(call) || (call.operation === "getCloudEventByAssetId" && call.path?.asset === "metros");
  }

  /** By the row's own project, or else by that of the resource which it is about or filed under. */
  async membershipOf(call: Call, row: JsonRecord): Promise<Membership> {
    // A project that is attached to a stream is named by `uuid` alone.
    const own = projectIdOf(row) ?? (row.type === "PROJECT" ? textAt(row, "uuid") : undefined);
    if (own) return this.#ofProject(own);
    const members = this.#membersIn(call);
    const subject = textAt(row, "subject") ?? textAt(row, "resource", "href");
    const [, collection, id = "", below] = ADDRESS.exec(subject ?? textAt(row, "href") ?? "") ?? [];
    const [owner, ownerId] = members ? [members, textAt(row, "uuid") ?? ""] : [(subject || below) && collection, id];
    return owner ? this.#ofOwner(owner, ownerId).catch(unknownIfHidden) : "unknown";
  }

  /** A filter that asks about something outside the list gets a refusal, which an empty answer would hide. */
  async #admitFilter({ operation, body }: Call): Promise<void> {
    for (const { property, operator, values } of leavesIn(at(body, "filter"))) {
      const isPort = operation === "validateConnections" && /port\/uuid/i.test(String(property));
      if (!isPort && operator !== "=" && operator !== "IN") continue;
      for (const value of listAt(values).map(String)) {
        if (isPort) await this.#require("ports", value);
        const isProject = property === ITEM_PROPERTIES.project_id || property === "/equinixproject";
        const [, collection, id = ""] = (property === "/subject" && ADDRESS.exec(value)) || [];
        const membership = collection ? await this.#ofOwner(collection, id).catch(unknownIfHidden) : undefined;
        if ((isProject ? this.#ofProject(value) : membership) === "outside")
          throw withheld("outside", "What the filter names");
      }
    }
  }

  /** For a list under one resource whose rows can be in other projects, such as a network's connections: their collection. */
  #membersIn({ operation }: Call): string | undefined {
    const [, collection] = MEMBER_LIST.exec(operationOf(operation).path) ?? [];
    return collection && resourceOfCollection(this.#withProject, collection) && collection;
  }

  #ofProject(id: string | undefined): Membership {
    return id === undefined ? "unknown" : this.#projects.has(id.toLowerCase()) ? "inside" : "outside";
  }

  async #ofOwner(collection: string, id: string): Promise<Membership> {
    if (collection === "metros") return "inside";
    if (collection === "projects") return this.#ofProject(id);
    const get = resourceOfCollection(this.#withProject, collection)?.get;
    if (!get || !(isUuid(id) || isTokenHandle(id))) return "unknown";
    const key = `${collection}/${id}`;
    const membership = this.#owners.get(key) ?? this.#read(get(id)).then((row) => this.#ofProject(projectIdOf(row)));
    this.#owners.set(key, membership);
    return membership;
  }

  async #require(collection: string, id: string): Promise<void> {
    const membership = await this.#ofOwner(collection, id);
    if (membership !== "inside") throw withheld(membership, `Data under this entry of ${collection}`);
  }
}
