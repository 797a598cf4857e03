import type { ResourceFolder } from "../folder.ts";
import { NETWORKS } from "./search.ts";

export default { resources: [NETWORKS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
