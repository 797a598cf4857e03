import type { ResourceFolder } from "../folder.ts";
import { DEVICES } from "./search.ts";

export default { resources: [DEVICES] } satisfies ResourceFolder;
