import type { ResourceFolder } from "../folder.ts";
import { OPTICAL_CONNECTS } from "./search.ts";

export default { resources: [OPTICAL_CONNECTS] } satisfies ResourceFolder;
