import type { ResourceFolder } from "../folder.ts";
import { ROUTES } from "./tables.ts";

export default { gathered: [ROUTES] } satisfies ResourceFolder;
