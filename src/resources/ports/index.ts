import type { ResourceFolder } from "../folder.ts";
import { PORTS } from "./search.ts";

export default { resources: [PORTS], changes: () => import("./changes.ts") } satisfies ResourceFolder;
