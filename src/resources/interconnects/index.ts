import type { ResourceFolder } from "../folder.ts";
import { INTERCONNECTS } from "./search.ts";

export default { resources: [INTERCONNECTS] } satisfies ResourceFolder;
