import type { ResourceFolder } from "../folder.ts";
import { PROJECTS } from "./search.ts";

export default { resources: [PROJECTS] } satisfies ResourceFolder;
