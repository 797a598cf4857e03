import { operationsSource } from "./operations.ts";
import { pagingSource } from "./paging.ts";
import { schemasSource } from "./schemas.ts";
import { replyTypesSource, requestTypesSource } from "./types.ts";

export const CATALOGUE_FILES = {
  "src/fabric/generated/operations.ts": operationsSource,
  "src/fabric/generated/paging.ts": pagingSource,
  "src/fabric/generated/schemas.ts": schemasSource,
  "src/fabric/generated/requests.ts": requestTypesSource,
  "src/fabric/generated/replies.ts": replyTypesSource,
};
