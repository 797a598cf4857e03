import type { ResourceFolder } from "../folder.ts";
import { SERVICE_TOKENS } from "./search.ts";

export default { resources: [SERVICE_TOKENS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
