import { writeFileSync } from "node:fs";
import { documentedOperations } from "./documents.ts";
import { operationsSource } from "./operations.ts";
import { pagingSource } from "./paging.ts";

const directory = process.env.FABRIC_OPENAPI_DIR;
if (!directory) throw new Error("Set FABRIC_OPENAPI_DIR to the folder that holds Equinix's API documents.");

const operations = documentedOperations(directory);
writeFileSync("src/fabric/operations.generated.ts", operationsSource(operations));
writeFileSync("src/fabric/paging.generated.ts", pagingSource(operations));
