import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { GENERATED_FILES } from "./generated-files.ts";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;

for (const [file, render] of Object.entries(GENERATED_FILES)) {
  const text = await render();
  // Git can check files out with CRLF.
  if (existsSync(file) && readFileSync(file, "utf8").replaceAll("\r\n", "\n") === text) continue;
  if (check) {
    console.error(`${file} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    console.log(`Wrote ${file}`);
  }
}
