import type { Call, OperationId } from "../fabric/catalogue.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Reading } from "../fabric/client/readings.ts";
import type { ReplyTo, RowOf } from "../fabric/reply.ts";
import { isRecord, type JsonRecord, numberAt } from "../util/json.ts";
import { stringSharer } from "../util/shared-strings.ts";
import type { Item } from "./item.ts";
import { lookUp } from "./lookup.ts";
import { isListReply, type Page, paged, pageOf, type ReadReply, scanPages, USUAL_PAGE } from "./pager.ts";
import { ProjectList, withheld } from "./project-list.ts";
import type { Resource } from "./resource.ts";
import type { RowSource } from "./row-source.ts";
import { type Filters, Selection } from "./selection.ts";

/** A read that can be used again. It is `live` unless it says otherwise. */
export interface Reusable extends Partial<Pick<Reading, "kind" | "about">> {
  /** Everything that its value depends on. */
  key: unknown[];
}

export type Reuse = <T>(reusable: Reusable, read: (estate: Estate) => Promise<T>) => Promise<T>;

const REFERENCE_READS: ReadonlySet<OperationId> = new Set([
  "getMetros",
  "getMetroByCode",
  "searchServiceProfiles",
  "getServiceProfileByUuid",
  "getCloudRouterPackages",
  "getCloudRouterPackageByCode",
  "getPortPackages",
]);

const kindOf = ({ operation }: Call) => (REFERENCE_READS.has(operation) ? "reference" : "live");

export interface EstateScope {
  /** The only projects whose data may be returned. Absent means all. */
  projects?: ReadonlySet<string>;
  signal?: AbortSignal;
  /** Fabric's time. Without it, times are taken from this machine's clock. */
  now?: () => Promise<number>;
  /** Without it everything is read afresh, as it must be for whatever a change rests on. */
  reuse?: Reuse;
}

/** The page that a call asks for, wherever it says so. */
function windowOf({ body, query }: Call): { offset: number; limit: number | undefined } {
  const read = (name: string) => numberAt(body, "pagination", name) ?? numberAt(query, name);
  return { offset: read("offset") ?? 0, limit: read("limit") };
}

/** One call's view of an account. Nothing that it returns is from outside the operator's project list. */
export class Estate implements RowSource {
  readonly scope: EstateScope;
  readonly resources: readonly Resource[];
  /** Set once a row has been left out because its project could not be established. */
  withheldUnknown = false;
  readonly #read: ReadReply;
  readonly #projectList: ProjectList | undefined;

  constructor(reader: Pick<Reader, "read">, resources: readonly Resource[], scope: EstateScope = {}) {
    this.resources = resources;
    this.scope = scope;
    this.#read = (call, signal = scope.signal) => reader.read(call, signal);
    this.#projectList = scope.projects && new ProjectList(scope.projects, resources, this.#read);
  }

  /** What "24h ago" and "expired" are measured from. */
  async now(): Promise<number> {
    return this.scope.now ? this.scope.now() : Date.now();
  }

  /** A question about a project outside the list gets a refusal, which an empty answer would hide. */
  admitProject(id: string): void {
    if (this.scope.projects?.has(id.toLowerCase()) === false) throw withheld("outside", "That project");
  }

  /** Lets a job use the value of `read` again, if it is a job's estate. Nobody may alter that value. */
  reuse<T>(reusable: Reusable, read: (estate: Estate) => Promise<T>): Promise<T> {
    return this.scope.reuse ? this.scope.reuse(reusable, read) : read(this);
  }

  /** One reply. Under a project list, a page and its total are of the rows inside the list. */
  read<Id extends OperationId>(call: Call<Id>): Promise<ReplyTo<Id>>;
  read(call: Call): Promise<unknown> {
    return this.reuse({ key: [call], kind: kindOf(call) }, (estate) => estate.#readChecked(call));
  }

  async #readChecked(call: Call): Promise<unknown> {
    const list = this.#projectList;
    const needsCheck = await list?.admit(call);
    const reply = await this.#read(call);
    if (!list || !needsCheck) return reply;
    if (isListReply(reply)) return this.recounted(call, () => true);
    const membership = isRecord(reply) ? await list.membershipOf(call, reply) : "unknown";
    if (membership !== "inside") throw withheld(membership, `The answer to ${call.operation}`);
    return reply;
  }

  /** Every row of any list, as `map` makes it; `undefined` drops a row. A page that fails is an error. */
  scan<Id extends OperationId, Kept>(
    call: Call<Id>,
    map: (row: RowOf<Id>) => Kept | undefined,
    firstPage?: Page,
  ): Promise<Kept[]>;
  async scan<Kept>(call: Call, map: (row: JsonRecord) => Kept | undefined, firstPage?: Page): Promise<Kept[]> {
    const list = (await this.#projectList?.admit(call)) ? this.#projectList : undefined;
    const checked = async (row: JsonRecord) => {
      const membership = await list?.membershipOf(call, row);
      this.withheldUnknown ||= membership === "unknown";
      return membership === "inside" ? map(row) : undefined;
    };
    const digest = (rows: JsonRecord[]) => (list ? Promise.all(rows.map(checked)) : rows.map((row) => map(row)));
    const kept = await scanPages(call, this.#read, digest, { signal: this.scope.signal, firstPage });
    return kept.filter((entry) => entry !== undefined);
  }

  /** The page that a call asks for, cut from the rows that pass, with our own total. */
  async recounted(call: Call, passes: (row: JsonRecord) => boolean): Promise<JsonRecord> {
    // As text, a long list takes a fraction of the memory.
    const rows = await this.scan(call, (row) => (passes(row) ? JSON.stringify(row) : undefined));
    const { offset, limit = paged(call, 0) === call ? rows.length : USUAL_PAGE } = windowOf(call);
    const data = rows.slice(offset, offset + limit).map((row) => JSON.parse(row));
    return { pagination: { offset, limit, total: rows.length }, data };
  }

  /** A page as Fabric sent it, not yet held to the project list: under one, it may only be handed to `scan`. */
  async page(call: Call, offset: number, size?: number): Promise<Page> {
    return pageOf(call, await this.#read(paged(call, offset, size)));
  }

  /** For code that meets a resource as a word: in a caller's arguments, or in one of Fabric's addresses. */
  resourceNamed(name: string): Resource {
    const resource = this.resources.find((candidate) => candidate.name === name);
    if (!resource) throw new Error(`There is no resource called ${name}.`);
    return resource;
  }

  /** The views of every row that meets the filters. */
  async all<View extends Item>(resource: Resource<View>, filters: Filters = {}): Promise<View[]> {
    return this.reuse({ key: [resource.name, filters], kind: kindOf(resource.list([])) }, async (estate) => {
      const selection = await Selection.of(estate, resource, filters);
      return (await selection.scan(stringSharer())).kept;
    });
  }

  /** One resource by its id, dead or alive. */
  async get<View extends Item>(resource: Resource<View>, id: string): Promise<View> {
    const row = await (resource.get ? this.read(resource.get(id)) : this.#lookUp(resource, id));
    return resource.view(row, await this.now());
  }

  /** One resource by its id or its whole name. Several matches, or none, fail with the candidates. */
  async find<View extends Item>(resource: Resource<View>, nameOrId: string): Promise<View> {
    return resource.view(await this.#lookUp(resource, nameOrId), await this.now());
  }

  #lookUp(resource: Resource, nameOrId: string): Promise<unknown> {
    const reusable: Reusable = { key: [resource.name, nameOrId], kind: kindOf(resource.list([])) };
    return this.reuse(reusable, (estate) => lookUp(estate, resource, nameOrId));
  }
}
