import { Failure } from "../text/failure.ts";
import type { JsonRecord } from "../text/json.ts";
import { type Condition, meets } from "./conditions.ts";
import type { Estate } from "./estate.ts";
import { paged, pageOf } from "./pager.ts";
import type { Resource } from "./resource.ts";
import { isProjectId } from "./resources/projects.ts";

const MOST_SHOWN = 12;

/** Words that Fabric may spell otherwise: a status, a metro, an end's name. */
const isWording = ({ column: { kind }, name, operator }: Condition) =>
  operator === "eq" && name !== "name" && (kind === "code" || kind === undefined);

const isNameForId = ({ column, operator, values }: Condition) =>
  column.kind === "id" && operator === "eq" && values.some((value) => value !== null && !isProjectId(String(value)));

async function someRows(estate: Estate, resource: Resource): Promise<JsonRecord[]> {
  const call = paged(resource.list([]), 0);
  try {
    return pageOf(call, await estate.read(call)).rows;
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}

/**
 * Why a search may have found nothing. A healthy router is PROVISIONED and a healthy port ACTIVE, so a bare 0 for the
 * wrong word would read as an account without any.
 */
export async function nearMisses(estate: Estate, resource: Resource, conditions: Condition[]): Promise<string[]> {
  const declared = conditions.filter(({ name }) => Object.hasOwn(resource.columns, name));
  const misnamed = declared.filter(isNameForId).map(({ name }) => `${name} takes an id, and not a name.`);
  const worded = declared.filter(isWording);
  if (misnamed.length || !worded.length) return misnamed;

  const sample = (await someRows(estate, resource)).map((row) => ({ row, view: resource.view(row) }));
  return worded.flatMap((condition) => {
    if (sample.some(({ view, row }) => meets(condition, view, row))) return [];
    const seen = [...new Set(sample.flatMap(({ view, row }) => condition.column.read(view, row) ?? []))];
    if (seen.length === 0) return [];
    const hint = condition.column.kind ? "" : ' For part of a name, write {"contains": ...}.';
    return `Values of ${condition.name} in other rows include ${seen.slice(0, MOST_SHOWN).join(", ")}.${hint}`;
  });
}
