import type { ResourceFolder } from "../folder.ts";
import { AGGREGATION, FILTER } from "./search.ts";

export default {
  resources: [FILTER.resource, AGGREGATION.resource],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
