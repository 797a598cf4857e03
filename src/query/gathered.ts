import type { JsonRecord } from "../util/json.ts";
import type { Estate } from "./estate.ts";
import type { Item } from "./item.ts";
import type { Column, Searchable } from "./resource.ts";

/** The part of a job that rows are gathered with. */
export interface Gatherer {
  estate: Estate;
  /** A read that the answer can do without. If it fails, the answer says so and this gives `undefined`. */
  attempt<T>(what: string, reading: Promise<T>, subject?: Pick<Item, "uuid" | "name">): Promise<T | undefined>;
  sweep<Unit, Outcome>(
    units: Iterable<readonly [id: string, unit: Unit]>,
    examine: (unit: Unit) => Promise<Outcome>,
    name?: string,
  ): Promise<Outcome[]>;
  note(text: string): void;
}

/** What a search wants, so that nothing else is read. */
export interface Demand {
  /** Whether it shows, sorts, groups or filters on any of these columns. */
  uses(...columns: string[]): boolean;
  /** The values, in lower case, of which a column has to equal one. Absent if no filter says so. */
  valuesOf(column: string): string[] | undefined;
  /** Those that pass the filters on these columns, which are the ones known before the next read. */
  narrow<Known extends Item>(candidates: Known[], columns: Record<string, Column<NoInfer<Known>>>): Known[];
  projectName(item: Item): string | undefined;
}

/**
 * Rows that Fabric has no list of, since it keeps them under each connection or router. They have no id either, so a
 * view's `uuid` is any text that tells it from the others.
 */
export interface GatheredResource<View extends Item = Item> extends Searchable<View> {
  /** The columns that name one connection or router. A search for one is always read afresh. */
  ownerColumns: string[];
  /** Every matching row. Others may be among them. */
  gather(job: Gatherer, demand: Demand): Promise<View[]>;
}

export const namesOneOwner = ({ ownerColumns }: GatheredResource, where: JsonRecord = {}) =>
  ownerColumns.some((column) => typeof where[column] === "string");
