import type { Tool as Definition, InputRequiredResult } from "@modelcontextprotocol/server";
import type * as z from "zod";
import type { Job } from "../insight/job.ts";
import type { Access, Requirement } from "../policy/access.ts";
import type { Estate } from "../query/estate.ts";
import type { Result } from "../query/result.ts";
import type { Extent, WholeAnswer } from "../query/whole-answer.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Exchange } from "./exchange.ts";
import type { Session } from "./session.ts";

/** What is known of a tool before its code is loaded. */
export interface ListedTool {
  definition: Definition;
  access: readonly Requirement[];
  /** The file that declares it, under `src/`. */
  file: string;
}

/** Who is calling, and what they are offered. */
export interface ToolCaller {
  session: Session;
  access: Access;
  /** The tools that this caller can call, by name. */
  enabledTools: ReadonlyMap<string, ListedTool>;
  simulated: boolean;
}

export interface ToolContext extends ToolCaller {
  /** Reads for this call: bound to its cancellation and to the operator's project list. */
  estate: Estate;
  /** Fires on cancellation, and at the call's deadline unless the tool waits for a person. */
  signal: AbortSignal;
  /** How long the tool may go on reading or waiting, and still have time to say what it has. */
  msLeft(): number;
  progress(done: number, total?: number, message?: string): void;
  /** Absent where nobody can be asked a question. */
  exchange?: Exchange;
}

/** A tool's answer when the 2026-07-28 protocol has to carry a question back to the person. */
export class Question {
  readonly result: InputRequiredResult;

  constructor(result: InputRequiredResult) {
    this.result = result;
  }
}

/** How a tool is run to its end, inside a job. */
export interface WholeRun {
  fresh?: boolean;
  isAboutOne: boolean;
  read(job: Job, extent: Extent): Promise<WholeAnswer>;
}

/** One declaration, from which a tool's schema, annotations, access and docs all follow. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  /** A probe or a proposal leaves a record and changes no configuration. Only `confirm` can change the account. */
  effect: "read" | "probe" | "propose" | "confirm";
  /** Any one of these is enough. */
  access: readonly Requirement[];
  /** Make it strict, so that an unknown argument is refused. */
  input: Input;
  /** Published in place of `input`, for a tool that checks more than `input` does. */
  publishedInput?: JsonRecord;
  run(input: z.output<Input>, context: ToolContext): Promise<Result | Question>;
  /** For an export or the `call` command. A tool that has pages needs it. */
  whole?(input: z.output<Input>, caller: ToolCaller): WholeRun;
}

export const CORE_ACCESS: readonly Requirement[] = [{ toolsets: ["core"], level: "fabricViewer" }];

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}
