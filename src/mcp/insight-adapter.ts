import * as z from "zod";
import { type InsightTool, text } from "../insight/insight-tool.ts";
import { wholeOfAnswer } from "../insight/report.ts";
import type { JsonRecord } from "../util/json.ts";
import { publishedSchema } from "../util/published-schema.ts";
import { insightServicesOf, runAsJob } from "./run-as-job.ts";
import { defineTool, type Tool } from "./tool.ts";

const JOB_INPUT = { fresh: z.boolean().optional(), cursor: text.optional() };

const namesResource = ({ resource }: JsonRecord) => resource !== undefined;

/** An insight tool as an MCP tool: a call starts a job or goes on with one, and waits for as long as it may. */
export function toolOfInsight({
  input,
  published,
  run,
  isAboutOne = namesResource,
  rowsIn,
  ...rest
}: InsightTool): Tool {
  return defineTool({
    ...rest,
    effect: "read",
    access: [{ toolsets: ["insight"], level: "fabricViewer" }],
    input: z.strictObject({ ...input, ...JOB_INPUT }),
    publishedInput: published && publishedSchema(z.strictObject({ ...input, ...published, ...JOB_INPUT })),
    run({ cursor, fresh = false, ...asked }, context) {
      return runAsJob(context, {
        query: [rest.name, asked],
        cursor,
        fresh,
        isAboutOne: isAboutOne(asked),
        work: (job) => run(job, asked, insightServicesOf(context)),
      });
    },
    whole: ({ fresh = false, ...asked }, caller) => ({
      fresh,
      isAboutOne: isAboutOne(asked),
      async read(job) {
        const answer = await job.conclude(await run(job, asked, insightServicesOf(caller)));
        return wholeOfAnswer(answer, rowsIn);
      },
    }),
  });
}
