import type { ChangeType } from "../change/change-type.ts";
import type { Resource } from "../query/resource.ts";

/** What a resource's folder gives the rest of the program. */
export interface ResourceFolder {
  /** What `fabric_search` and `fabric_get` can list. */
  resources?: Resource[];
  /** Loaded when a change is first proposed or described, so that a search does not wait for them. */
  changes?(): Promise<{ CHANGES: ChangeType[] }>;
}
