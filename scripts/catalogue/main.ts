import { writeFileSync } from "node:fs";
import { documentedOperations } from "./documents.ts";
import { CATALOGUE_FILES } from "./files.ts";

const directory = process.env.FABRIC_OPENAPI_DIR;
if (!directory) throw new Error("Set FABRIC_OPENAPI_DIR to the folder that holds Equinix's API documents.");

const operations = documentedOperations(directory);
for (const [file, render] of Object.entries(CATALOGUE_FILES)) writeFileSync(file, render(operations));
