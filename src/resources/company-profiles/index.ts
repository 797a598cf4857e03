import type { ResourceFolder } from "../folder.ts";
import { COMPANY_PROFILES } from "./search.ts";

export default { resources: [COMPANY_PROFILES] } satisfies ResourceFolder;
