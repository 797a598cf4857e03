import type { Call } from "../fabric/catalogue.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Item } from "./item.ts";
import type { Page } from "./pager.ts";
import type { Resource } from "./resource.ts";

/** What filters and look-ups need of an `Estate`, which is itself built on them. */
export interface RowSource {
  readonly resources: readonly Resource[];
  readonly scope: { projects?: ReadonlySet<string> };
  now(): Promise<number>;
  admitProject(id: string): void;
  resourceNamed(name: string): Resource;
  read(call: Call): Promise<unknown>;
  page(call: Call, offset: number): Promise<Page>;
  scan<Kept>(call: Call, map: (row: JsonRecord) => Kept | undefined, firstPage?: Page): Promise<Kept[]>;
  all(resource: Resource): Promise<Item[]>;
  find(resource: Resource, nameOrId: string): Promise<Item>;
}
