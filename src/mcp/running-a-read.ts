import type { OperationId } from "../fabric/catalogue.ts";
import { readWhole, runRead } from "../query/read/run-read.ts";
import type { JsonRecord } from "../util/json.ts";
import type { ToolContext, WholeRun } from "./tool.ts";

/** Both ways to run a tool whose arguments come down to one of Fabric's reads. */
export function runningARead<Input extends JsonRecord>(readOf: (input: Input) => [OperationId, JsonRecord]) {
  return {
    run: (input: Input, { estate }: ToolContext) =>
      runRead(estate, ...readOf(input), input.cursor as string | undefined),
    whole: (input: Input): WholeRun => ({
      fresh: true,
      isAboutOne: false,
      read: (job, extent) => readWhole(job, ...readOf(input), extent),
    }),
  };
}
