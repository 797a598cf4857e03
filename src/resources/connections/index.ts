import type { ResourceFolder } from "../folder.ts";
import { CONNECTIONS } from "./search.ts";

export default { resources: [CONNECTIONS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
