import type { Call } from "../fabric/catalogue.ts";
import type { JsonRecord } from "../text/json.ts";
import { type Condition, conditionsOf, meets } from "./conditions.ts";
import { type Pushdown, pushdown } from "./dialect.ts";
import type { Estate } from "./estate.ts";
import type { Item } from "./item.ts";
import { isRefused, type Page } from "./pager.ts";
import { withheld } from "./project-list.ts";
import { type Clause, ITEM_PROPERTIES, type Resource } from "./resource.ts";
import { DEAD_EQUINIX_STATUSES } from "./resources/connections.ts";
import { isMetroCode } from "./resources/metros.ts";
import { isProjectId } from "./resources/projects.ts";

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

/** A listing whose first page has been read. */
export interface Source {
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
  readonly #estate: Estate;

  private constructor(estate: Estate, resource: Resource<View>, conditions: Condition[], includeDead = false) {
    this.#estate = estate;
    this.resource = resource;
    this.conditions = conditions;
    this.includesDead = includeDead || conditions.some(asksForDead);
    this.pushed = pushdown(conditions, resource.dialect);
  }

  static async of<View extends Item>(estate: Estate, resource: Resource<View>, filters: Filters) {
    const { name, status, where = {}, includeDead } = filters;
    let [metro, project] = [filters.metro?.trim(), filters.projectId?.trim()];
    if (metro && !isMetroCode(metro)) metro = (await estate.find("metros", metro)).code;
    if (project && !isProjectId(project)) project = (await estate.find("projects", project)).uuid;
    if (project && estate.scope.projects?.has(project.toLowerCase()) === false)
      throw withheld("outside", "That project");
    const named = { project_id: project, metro, status, name: name === undefined ? name : { contains: name } };
    const conditions = [named, where].flatMap((part) => conditionsOf(resource, part));
    return new Selection(estate, resource, conditions, includeDead);
  }

  matches(view: View, row: JsonRecord): boolean {
    const missed = this.conditions.find((condition) => !meets(condition, view, row));
    if (missed) this.appliedHere.add(missed.name);
    return !missed;
  }

  /** Reads first pages. If Fabric refuses the filter, it asks for everything instead. */
  async open(): Promise<Source[]> {
    const sourceFor = async (clauses: Clause[]) => {
      const call = this.resource.list(clauses);
      return { call, firstPage: await this.#estate.page(call, 0) };
    };
    const wider = async (error: unknown): Promise<Source[]> => {
      if (!isRefused(error)) throw error;
      const wasFiltered = this.pushed.clauses.length > 0;
      this.pushed = { clauses: [], sent: new Set(), exact: false };
      if (wasFiltered) return sourceFor([]).then((source) => [source], wider);
      if (!this.resource.mayNeedProject) throw error;
      const property = ITEM_PROPERTIES.project_id;
      const projects = await this.#estate.all("projects");
      return Promise.all(projects.map(({ uuid }) => sourceFor([{ property, operator: "=", values: [uuid] }])));
    };
    const sources = await sourceFor(this.pushed.clauses).then((source) => [source], wider);
    for (const { name } of this.conditions) if (!this.pushed.sent.has(name)) this.appliedHere.add(name);
    return sources;
  }

  /** What `keep` makes of every matching row, and how many more matched but are dead. */
  async scan<Kept>(
    keep: (view: View, row: JsonRecord) => Kept,
    opened?: Source[],
  ): Promise<{ kept: Kept[]; dead: number }> {
    const DEAD = Symbol();
    const digest = (row: JsonRecord) => {
      const view = this.resource.view(row);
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
