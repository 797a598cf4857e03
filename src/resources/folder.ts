import type { ChangeType } from "../change/change-type.ts";
import type { GatheredResource } from "../query/gathered.ts";
import type { Resource } from "../query/resource.ts";
import type { Related } from "../query/search/get-one.ts";

/** What a resource's folder gives the rest of the program. */
export interface ResourceFolder {
  /** What `fabric_search` and `fabric_get` can list. */
  resources?: Resource[];
  /** What only `fabric_search` can list, with a read for each connection or router. */
  gathered?: GatheredResource[];
  /** What `fabric_get` adds to one of its resources. */
  related?: Related[];
  /** Loaded when a change is first proposed or described, so that a search does not wait for them. */
  changes?(): Promise<{ CHANGES: ChangeType[] }>;
}
