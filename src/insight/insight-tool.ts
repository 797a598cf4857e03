import * as z from "zod";
import type { KeptPrices } from "../pricing/kept-prices.ts";
import type { PricingSettings } from "../pricing/pricer.ts";
import type { JsonRecord } from "../util/json.ts";
import type { Job } from "./job.ts";
import type { Report } from "./report.ts";

/** A line of this server's journal. */
export interface SentChange {
  change_id: string;
  change_type: string;
  state: string;
  at: string;
  client?: string;
  uuid?: string;
}

/** What the server offers a tool, beside its reads of Fabric. */
export interface InsightServices {
  pricing(): Promise<PricingSettings>;
  /** The caller's. `undefined` if the store cannot be opened. */
  keptPrices(): Promise<KeptPrices | undefined>;
  /** The caller's changes since a time, newest first. Absent on a server that cannot write. */
  sentChanges?(since: number, limit: number): Promise<SentChange[]>;
}

/** The default export of each file in `tools/`. */
export interface InsightTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  /** `cursor` and `fresh` are added to these. */
  input: Shape;
  /** Shorter forms of some fields, for hosts to be shown. */
  published?: z.ZodRawShape;
  /** The lists that are the rows of an export in place of the findings. The first that an answer has is taken. */
  rowsIn?: string[];
  /** A question about one resource is always read afresh. Without this, it is one that names a `resource`. */
  isAboutOne?(input: z.output<z.ZodObject<Shape>>): boolean;
  run(job: Job, input: z.output<z.ZodObject<Shape>>, services: InsightServices): Promise<JsonRecord | Report>;
}

export const defineInsight = <Shape extends z.ZodRawShape>(tool: InsightTool<Shape>): InsightTool => tool;

export const text = z.string().trim().min(1).max(500);
export const SCOPE = {
  project_id: text.optional(),
  metro: text.optional(),
  resource: text.optional().describe("Name or UUID of a connection, port or router"),
};
