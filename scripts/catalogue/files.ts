import { operationsSource } from "./operations.ts";
import { pagingSource } from "./paging.ts";
import { schemasSource } from "./schemas.ts";
import { replyTypesSource, requestTypesSource } from "./types.ts";

export const CATALOGUE_FILES = {
  "src/fabric/operations.generated.ts": operationsSource,
  "src/fabric/paging.generated.ts": pagingSource,
  "src/fabric/schemas.generated.ts": schemasSource,
  "src/fabric/requests.generated.ts": requestTypesSource,
  "src/fabric/replies.generated.ts": replyTypesSource,
};
