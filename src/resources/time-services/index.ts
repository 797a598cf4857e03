import type { ResourceFolder } from "../folder.ts";
import { TIME_SERVICES } from "./search.ts";

export default { resources: [TIME_SERVICES] } satisfies ResourceFolder;
