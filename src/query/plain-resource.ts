import type { Call, OperationId } from "../fabric/catalogue.ts";
import type { RowOf } from "../fabric/reply.ts";
import { itemOf } from "./item.ts";
import {
  type Clause,
  type ColumnsOf,
  type Dialect,
  ITEM_COLUMNS,
  ITEM_PROPERTIES,
  property,
  type Resource,
} from "./resource.ts";

type Declared<Id extends OperationId> = Pick<Resource, "name" | "noun"> &
  Partial<Omit<Resource, "list">> & { list(clauses: Clause[]): Call<Id> };

/**
 * A resource that needs no model of its own: its extra columns read Fabric's properties, and all are shown. The compiler
 * checks their paths against the rows of `list`. Give `Row` where the live API has fields that the document lacks.
 */
export function plainResource<Id extends OperationId, Row = RowOf<Id>>(
  declared: Declared<Id>,
  extra: NoInfer<ColumnsOf<Row>>,
  without: string[] = [],
): Resource {
  const kept = (name: string) => !without.includes(name);
  return {
    view: itemOf,
    columns: Object.fromEntries(Object.entries({ ...ITEM_COLUMNS, ...extra }).filter(([name]) => kept(name))),
    shown: [...new Set(["uuid", "name", "status", ...Object.keys(extra)])].filter(kept),
    ...declared,
  };
}

export const USUAL_FILTERS: Dialect = { properties: ITEM_PROPERTIES };
export const ID_AND_STATE_FILTERS: Dialect = { properties: { uuid: "/uuid", status: "/state" }, equalsOnly: true };
export const PROJECT_FILTER: Dialect = { properties: { project_id: ITEM_PROPERTIES.project_id }, equalsOnly: true };

export const { type } = ITEM_COLUMNS;
export const metro = property("/location/metroCode", "code");
export const bandwidth_mbps = property("/bandwidth", "number");
export const count = <const Path extends string>(path: Path) => property(path, "number");
