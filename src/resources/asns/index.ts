import type { ResourceFolder } from "../folder.ts";
import { ASNS } from "./search.ts";

export default { resources: [ASNS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
