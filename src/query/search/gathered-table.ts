import { type Condition, meets } from "../evaluate.ts";
import type { Demand, GatheredResource, Gatherer } from "../gathered.ts";
import type { Item } from "../item.ts";
import type { Searchable } from "../resource.ts";
import { conditionsFor } from "../selection.ts";
import type { TableRow } from "../table.ts";
import { Layout, type Search } from "./layout.ts";
import { explainMisses, idleExclusionNote } from "./near-miss.ts";

export interface GatheredTable {
  header: string[];
  entries: TableRow[];
  total: number;
  groups?: number;
  notes: string[];
  /** Why no row matched, or why a filter left none out. It holds only if everything was read. */
  hints: string[];
}

const NO_ROW = {};
const passing = <View extends Item>(views: View[], conditions: Condition[]) =>
  views.filter((view) => conditions.every((condition) => meets(condition, view, NO_ROW)));

/** Every row or group of a search of a gathered resource. */
export async function gatherTable(
  job: Gatherer,
  resource: GatheredResource,
  asked: Search,
  readProjectNames: () => Promise<Demand["projectName"]>,
): Promise<GatheredTable> {
  const layout = new Layout(resource, asked);
  const conditions = await conditionsFor(job.estate, resource, asked);
  const used = new Set([...layout.read, ...conditions.map(({ name }) => name)]);
  const idle = new Set(conditions.filter(({ operator, values }) => operator === "ne" && !values.includes(null)));
  let emptiedBy: { views: Item[]; conditions: Condition[]; columns: Searchable["columns"] } | undefined;

  function narrow<Known extends Item>(views: Known[], columns: Searchable["columns"]): Known[] {
    const known = conditions.filter(({ name }) => name in columns);
    for (const condition of known)
      if (idle.has(condition) && passing(views, [condition]).length < views.length) idle.delete(condition);
    const kept = passing(views, known);
    if (views.length && !kept.length) emptiedBy = { views, conditions: known, columns };
    return kept;
  }
  const views = await resource.gather(job, {
    uses: (...columns) => columns.some((name) => used.has(name)),
    valuesOf: (column) =>
      conditions
        .find(({ name, operator, values }) => name === column && operator === "eq" && !values.includes(null))
        ?.values.map(String),
    narrow,
    projectName: used.has("project") ? await readProjectNames() : () => undefined,
  });

  const matching = narrow(views, resource.columns);
  const sample = { rows: emptiedBy?.views.map((view) => ({ view, row: NO_ROW })) ?? [], isWhole: true };
  return {
    ...layout.arrange(matching.map((view) => layout.entryOf(view.uuid, view, NO_ROW))),
    header: layout.header,
    total: matching.length,
    hints: matching.length
      ? [...idle].map(idleExclusionNote)
      : explainMisses({ ...resource, columns: emptiedBy?.columns ?? {} }, emptiedBy?.conditions ?? [], sample),
  };
}
