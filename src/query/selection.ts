import type { Call } from "../fabric/catalogue.ts";
import { DEAD_EQUINIX_STATUSES } from "../fabric/status.ts";
import type { JsonRecord } from "../util/json.ts";
import { conditionsOf } from "./conditions.ts";
import { type Pushdown, pushdown } from "./dialect.ts";
import { type Condition, meets } from "./evaluate.ts";
import type { Item } from "./item.ts";
import { isRefused, type Page } from "./pager.ts";
import { type Clause, ITEM_PROPERTIES, type Resource, type Searchable } from "./resource.ts";
import type { RowSource } from "./row-source.ts";

export interface Filters {
  /** Part of the name, in any case. */
  name?: string;
  /** A code or a name. Either end of a connection can match. */
  metro?: string;
  /** An id or a name. */
  projectId?: string;
  status?: string | string[];
  /** By column: a value, a list of values, or `{gte: 1000}`. */
  where?: JsonRecord;
  /** Dead rows are left out unless this is set, or a filter names a dead status. */
  includeDead?: boolean;
}

const DEAD_WORDS = new Set([...DEAD_EQUINIX_STATUSES, "DETACHED"].map((status) => status.toLowerCase()));

const asksForDead = ({ name, operator, values }: Condition) =>
  /^\/?(state|status)$|equinixStatus$/.test(name) &&
  operator === "eq" &&
  values.some((word) => DEAD_WORDS.has(`${word}`));

const asksForProject = ({ name, operator }: Condition) => operator === "eq" && /^project_id$|\bprojectId$/.test(name);

const excludesWord = ({ column: { kind }, operator, values }: Condition) =>
  operator === "ne" && (kind === "code" || kind === undefined) && !values.includes(null);

/** What the filters ask of each row. A project outside the operator's list is refused. */
export async function conditionsFor(estate: RowSource, resource: Searchable, filters: Filters): Promise<Condition[]> {
  const { name, metro, projectId, status, where = {} } = filters;
  const named = { project_id: projectId, metro, status, name: name === undefined ? name : { contains: name } };
  const conditions = [
    ...(await conditionsOf(estate, resource, named)),
    ...(await conditionsOf(estate, resource, where)),
  ];
  for (const { values } of conditions.filter(asksForProject))
    for (const id of values) if (typeof id === "string") estate.admitProject(id);
  return conditions;
}

/** A listing whose first page has been read. */
export interface OpenedList {
  call: Call;
  firstPage: Page;
}

/** The rows of one resource that meet some filters. Fabric narrows them where it can, and we check every one. */
export class Selection<View extends Item = Item> {
  readonly resource: Resource<View>;
  readonly conditions: Condition[];
  readonly includesDead: boolean;
  pushed: Pushdown;
  /** The filters that Fabric could not apply, or did not. */
  readonly appliedHere = new Set<string>();
  /** The `ne` filters that have left no row out so far, as a misspelt word would. */
  readonly unusedExclusions: Set<Condition>;
  readonly #estate: RowSource;
  /** Fabric's time, once the first page is here. */
  #now = 0;

  private constructor(estate: RowSource, resource: Resource<View>, conditions: Condition[], includeDead = false) {
    this.#estate = estate;
    this.resource = resource;
    this.conditions = conditions;
    this.includesDead = includeDead || conditions.some(asksForDead);
    this.pushed = pushdown(conditions, resource.dialect);
    this.unusedExclusions = new Set(conditions.filter(excludesWord));
  }

  static async of<View extends Item>(estate: RowSource, resource: Resource<View>, filters: Filters) {
    return new Selection(estate, resource, await conditionsFor(estate, resource, filters), filters.includeDead);
  }

  viewOf(row: JsonRecord): View {
    return this.resource.view(row, this.#now);
  }

  matches(view: View, row: JsonRecord): boolean {
    const missed = this.conditions.find((condition) => !meets(condition, view, row));
    if (missed) this.appliedHere.add(missed.name);
    for (const condition of this.unusedExclusions)
      if (!meets(condition, view, row)) this.unusedExclusions.delete(condition);
    return !missed;
  }

  /** Reads first pages. If Fabric refuses the filter, it asks for everything instead. */
  async open(): Promise<OpenedList[]> {
    const sourceFor = async (clauses: Clause[]) => {
      const call = this.resource.list(clauses);
      return { call, firstPage: await this.#estate.page(call, 0) };
    };
    const retryWithoutFilter = async (error: unknown): Promise<OpenedList[]> => {
      if (!isRefused(error)) throw error;
      const wasFiltered = this.pushed.clauses.length > 0;
      this.pushed = { clauses: [], sent: new Set(), exact: false };
      if (wasFiltered) return sourceFor([]).then((source) => [source], retryWithoutFilter);
      if (!this.resource.mayNeedProject) throw error;
      const property = ITEM_PROPERTIES.project_id;
      const projects = await this.#estate.all(this.#estate.resourceNamed("projects"));
      return Promise.all(projects.map(({ uuid }) => sourceFor([{ property, operator: "=", values: [uuid] }])));
    };
    const sources = await sourceFor(this.pushed.clauses).then((source) => [source], retryWithoutFilter);
    this.#now = await this.#estate.now();
    for (const { name } of this.conditions) if (!this.pushed.sent.has(name)) this.appliedHere.add(name);
    return sources;
  }

  /** What `keep` makes of every matching row, and how many more matched but are dead. */
  async scan<Kept>(
    keep: (view: View, row: JsonRecord) => Kept,
    opened?: OpenedList[],
  ): Promise<{ kept: Kept[]; dead: number }> {
    const DEAD = Symbol();
    const digest = (row: JsonRecord) => {
      const view = this.viewOf(row);
      if (!this.matches(view, row)) return undefined;
      return view.dead && !this.includesDead ? DEAD : keep(view, row);
    };
    const sources = opened ?? (await this.open());
    const all = (
      await Promise.all(sources.map(({ call, firstPage }) => this.#estate.scan(call, digest, firstPage)))
    ).flat();
    const kept = all.filter((entry): entry is Kept & typeof entry => entry !== DEAD);
    return { kept, dead: all.length - kept.length };
  }
}
