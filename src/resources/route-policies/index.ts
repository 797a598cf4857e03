import type { ResourceFolder } from "../folder.ts";
import { PARTS_OF_POLICIES } from "./related.ts";
import { AGGREGATION, FILTER } from "./search.ts";

export default {
  resources: [FILTER.resource, AGGREGATION.resource],
  related: PARTS_OF_POLICIES,
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
