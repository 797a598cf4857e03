import * as z from "zod";
import { type InsightTool, text } from "../insight/insight-tool.ts";
import type { JsonRecord } from "../util/json.ts";
import { publishedSchema } from "../util/published-schema.ts";
import { journalOf, runAsJob } from "./run-as-job.ts";
import { defineTool, type Tool } from "./tool.ts";

const JOB_INPUT = { fresh: z.boolean().optional(), cursor: text.optional() };

const namesResource = ({ resource }: JsonRecord) => resource !== undefined;

/** An insight tool as an MCP tool: a call starts a job or goes on with one, and waits for as long as it may. */
export function toolOfInsight({ input, published, run, isAboutOne = namesResource, ...rest }: InsightTool): Tool {
  return defineTool({
    ...rest,
    effect: "read",
    access: [{ toolsets: ["insight"], level: "fabricViewer" }],
    input: z.strictObject({ ...input, ...JOB_INPUT }),
    publishedInput: published && publishedSchema(z.strictObject({ ...input, ...published, ...JOB_INPUT })),
    run({ cursor, fresh = false, ...asked }, context) {
      const { session } = context;
      const offered = {
        pricing: session.services.pricing,
        keptPrices: () => session.services.keptPrices(session),
        sentChanges: journalOf(context),
      };
      return runAsJob(context, {
        query: [rest.name, asked],
        cursor,
        fresh,
        isAboutOne: isAboutOne(asked),
        work: (job) => run(job, asked, offered),
      });
    },
  });
}
