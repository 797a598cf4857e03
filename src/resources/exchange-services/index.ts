import type { ResourceFolder } from "../folder.ts";
import { EXCHANGE_SERVICES } from "./search.ts";

export default { resources: [EXCHANGE_SERVICES] } satisfies ResourceFolder;
