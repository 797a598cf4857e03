import { readFileSync } from "node:fs";
import { parse } from "dotenv";
import { messageOf, UsageError } from "../text/failure.ts";
import type { Environment } from "./settings.ts";

export function readEnvFile(path: string): Environment {
  try {
    return parse(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read the env file: ${messageOf(error)}`);
  }
}
