import type { ResourceFolder } from "../folder.ts";
import { ROUTE_AGGREGATIONS, ROUTE_FILTERS } from "./search.ts";

export default {
  resources: [ROUTE_FILTERS, ROUTE_AGGREGATIONS],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
