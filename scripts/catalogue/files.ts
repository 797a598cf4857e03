import { operationsSource } from "./operations.ts";
import { pagingSource } from "./paging.ts";
import { schemasSource } from "./schemas.ts";

export const CATALOGUE_FILES = {
  "src/fabric/operations.generated.ts": operationsSource,
  "src/fabric/paging.generated.ts": pagingSource,
  "src/fabric/schemas.generated.ts": schemasSource,
};
