import type { ResourceFolder } from "../folder.ts";

export default { changes: () => import("./changes.ts") } satisfies ResourceFolder;
