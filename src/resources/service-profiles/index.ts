import type { ResourceFolder } from "../folder.ts";
import { SERVICE_PROFILES } from "./search.ts";

export default { resources: [SERVICE_PROFILES], changes: () => import("./changes.ts") } satisfies ResourceFolder;
