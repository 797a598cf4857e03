import type { ResourceFolder } from "../folder.ts";
import { ROUTERS } from "./search.ts";

export default { resources: [ROUTERS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
