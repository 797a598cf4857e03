import type { ResourceFolder } from "../folder.ts";
import { INTERNET_ACCESS, IP_BLOCKS } from "./search.ts";

export default {
  resources: [INTERNET_ACCESS, IP_BLOCKS],
  changes: () => import("./changes.ts"),
} satisfies ResourceFolder;
