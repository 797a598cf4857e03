import type { ResourceFolder } from "../folder.ts";
import { METROS } from "./search.ts";

export default { resources: [METROS] } satisfies ResourceFolder;
