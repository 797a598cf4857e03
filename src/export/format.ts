import type { InsightServices } from "../insight/insight-tool.ts";
import type { Job } from "../insight/job.ts";
import type { WholeAnswer } from "../query/whole-answer.ts";
import type { JsonRecord } from "../util/json.ts";

/** A read-only tool, and its checked arguments. */
export interface ExportRequest {
  tool: string;
  input: JsonRecord;
}

/** What a format writes from. */
export interface ExportSource extends ExportRequest {
  /** Runs the tool to its end, once however often it is called. A format that reads for itself need not call it. */
  answer(): Promise<WholeAnswer>;
  /** For further reads, as the caller and within the project list. What the tool has read is not read again. */
  job: Job;
  services: InsightServices;
  /** Every `job.attempt` that has failed so far, the tool's included, as a result's `could_not_read` shows it. */
  couldNotRead(): JsonRecord[];
  simulated: boolean;
}

/** One declaration, from which a format's place in `fabric_export`, `call` and the docs follows. */
export interface ExportFormat {
  name: string;
  extension: string;
  mediaType: string;
  /** Why it cannot be made from this request, and what to ask for instead. It is asked before anything is read. */
  unsuitedTo?(request: ExportRequest): string | undefined;
  /**
   * Yields the text in pieces, and returns how many rows it has. Read before yielding: `call` prints each piece at
   * once, and cannot take it back. The text can reach a terminal, so escape Fabric's control characters.
   */
  write(source: ExportSource): AsyncGenerator<string, number>;
}
