import { uncheckedCall } from "../fabric/call.ts";
import type { Call, OperationId } from "../fabric/catalogue.ts";
import type * as Reply from "../fabric/generated/replies.ts";
import type { Requests, SearchFieldName } from "../fabric/generated/requests.ts";
import { isRecord, type JsonRecord } from "../util/json.ts";
import { splitPath } from "../util/paths.ts";
import type { FieldOf, PathThroughLists } from "../util/types.ts";
import type { Item } from "./item.ts";

export type Scalar = string | number | boolean;
export type Cell = Scalar | Scalar[] | undefined;

export interface Column<View = Item> {
  read(view: View, row: JsonRecord): Cell;
  /** What a filter compares, where that is more than the cell shows. Any one value may match. */
  compared?(view: View): Cell;
  /**
   * A `code` is upper case in Fabric and an `id` lower case. A `handle` stands for a secret. A `prefix` can be a lone
   * address. Text if absent.
   */
  kind?: "code" | "id" | "number" | "flag" | "time" | "handle" | "prefix";
  /** It can hold a cloud provider's name, so "Amazon" finds AWS. */
  namesProvider?: boolean;
}

/** Columns in which the compiler checks each `property` path against the type of Fabric's row. */
export type ColumnsOf<Row, View = Item> = Record<string, Column<View> & { path?: PathThroughLists<Row> }>;

/** The properties that searches take: those that the document names, and for the other searches the fields of rows. */
type SearchProperty =
  | SearchFieldName
  | PathThroughLists<Reply.Network | Reply.CloudRouter | Reply.ServiceProfile | Reply.StreamSearchAsset>;

/** What one endpoint's filters can do. Whatever is sent is also checked on the rows. */
export interface Dialect {
  /** The Fabric properties behind each column that it can filter on. Several are joined by `or`. */
  properties: Record<string, SearchProperty | readonly SearchProperty[]>;
  /** No `ILIKE`, no comparisons and one value a filter. */
  equalsOnly?: boolean;
  /** For a column that Fabric can search only in part, a filter that finds the rest of its rows, and others too. */
  alsoFound?: Record<string, Leaf>;
}

export interface Leaf {
  property: string;
  operator: string;
  values: string[];
}
export type Clause = Leaf | { or: Leaf[] };

/** How a resource's search differs from the others, for a caller who sends it a filter of their own. */
export interface SearchQuirks {
  operation: OperationId;
  /** Asked for one project, it gives the rows of others. That part of a filter is applied here and never sent. */
  misreadsProject?: boolean;
  /** Lists every row in one reply. It is read instead when there is no filter, or the search refuses the filter. */
  plainList?: Call;
  /** The same filter in the only form that the search takes. */
  reshapeFilter?(filter: JsonRecord): JsonRecord;
}

/** What `fabric_search` can make a table of. */
export interface Searchable<View extends Item = Item> {
  /** Plural and snake_case, as `fabric_search` takes it. */
  name: string;
  /** What one is called in a sentence. */
  noun: string;
  /** Further words by which `fabric_describe` finds it. */
  keywords?: string;
  /** Arguments of `fabric_search` that show what can be asked. */
  example?: JsonRecord;
  /** What the names of its columns do not tell. */
  tip?: string;
  columns: Record<string, Column<View>>;
  /** The columns of a search that names none. */
  shown: string[];
}

/** One declaration, from which searching, getting, columns and the docs all follow. */
export interface Resource<View extends Item = Item> extends Searchable<View> {
  /** The call that lists rows which meet all of these clauses, or more. */
  list(clauses: Clause[]): Call;
  dialect?: Dialect;
  searchQuirks?: SearchQuirks;
  /** Its search is documented to need a project, so if it is refused each project is searched in turn. */
  mayNeedProject?: boolean;
  /** The filter that finds exactly the dead rows, so that they can be counted without a scan. */
  deadRows?: Clause;
  /** Without it, one is found in the list. */
  get?(id: string): Call;
  /** What Fabric's addresses call it, other than the word before the id in the address of `get`. */
  collections?: string[];
  /** The columns of any resource that hold its id, and so take its name in a filter. For ports, `port_uuid` if absent. */
  idColumns?: RegExp;
  /** Whether text is an id rather than a name. A UUID if absent. */
  isId?(text: string): boolean;
  /** Its names are those of cities, which people write with accents or without. */
  namesPlaces?: true;
  /** `now` is Fabric's time. */
  view(row: unknown, now: number): View;
}

export const ITEM_COLUMNS = {
  uuid: { kind: "id", read: (item) => item.uuid },
  name: { read: (item) => item.name },
  type: { kind: "code", read: (item) => item.type },
  status: { kind: "code", read: (item) => item.status },
  project_id: { kind: "id", read: (item) => item.projectId },
  created: { kind: "time", read: (item) => item.changeLog.createdAt },
  created_by: { read: (item) => item.changeLog.createdBy },
  updated: { kind: "time", read: (item) => item.changeLog.updatedAt },
  updated_by: { read: (item) => item.changeLog.updatedBy },
} satisfies Record<string, Column>;

export const ITEM_PROPERTIES = {
  uuid: "/uuid",
  name: "/name",
  status: "/state",
  project_id: "/project/projectId",
} as const;

/** A search whose filter is one `and`. A fixed order keeps rows from moving between pages. */
export function searchBy<Id extends OperationId>(operation: Id, ...order: string[]): (clauses: Clause[]) => Call<Id> {
  const sort = order.length ? order.map((property) => ({ property, direction: "ASC" })) : undefined;
  return (clauses) =>
    uncheckedCall({ operation, body: { filter: clauses.length ? { and: clauses } : undefined, sort } });
}

export function getBy<Id extends OperationId>(
  operation: Id,
  parameter: keyof FieldOf<Requests[Id], "path">,
): (id: string) => Call {
  return (id) => uncheckedCall({ operation, path: { [parameter]: id } });
}

/** Every value at a Fabric property path. Lists are searched through, as Fabric's filters do. */
export function valuesAt(value: unknown, steps: readonly string[], depth = 0): unknown[] {
  const step = steps[depth];
  if (Array.isArray(value)) {
    return step !== undefined && /^\d+$/.test(step)
      ? valuesAt(value[Number(step)], steps, depth + 1)
      : value.flatMap((item) => valuesAt(item, steps, depth));
  }
  if (value === undefined || value === null) return [];
  if (step === undefined) return [value];
  if (!isRecord(value)) return [];
  const key = /^changelog$/i.test(step) ? ("changeLog" in value ? "changeLog" : "changelog") : step;
  return Object.hasOwn(value, key) ? valuesAt(value[key], steps, depth + 1) : [];
}

export function cellAt(row: JsonRecord, steps: readonly string[]): Cell {
  const values = valuesAt(row, steps).map((value) =>
    typeof value === "object" ? JSON.stringify(value) : (value as Scalar),
  );
  return values.length > 1 ? values : values[0];
}

/** A column that reads a Fabric property as it comes. */
export function property<const Path extends string>(path: Path, kind?: Column["kind"]): Column & { path: Path } {
  const steps = splitPath(path);
  return { path, kind, read: (_, row) => cellAt(row, steps) };
}

export function distinct(...values: (string | undefined)[]): string[] {
  return [...new Set(values)].filter((value) => value !== undefined);
}
