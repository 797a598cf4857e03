import type { ResourceFolder } from "../folder.ts";
import { LOAS } from "./search.ts";

export default { resources: [LOAS] } satisfies ResourceFolder;
