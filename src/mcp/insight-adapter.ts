import * as z from "zod";
import { startBudget } from "../insight/budget.ts";
import { type InsightTool, text } from "../insight/insight-tool.ts";
import { Job } from "../insight/job.ts";
import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import type { JsonRecord } from "../util/json.ts";
import { publishedSchema } from "../util/published-schema.ts";
import { defineTool, type Tool, type ToolContext } from "./tool.ts";

/** Whether this server has the broker, whatever the caller's own level. */
const hasBroker = ({ access }: ToolContext) =>
  ACTING_TOOLSETS.some((toolset) => toolset !== "probe" && access.toolsets.has(toolset));

/** An insight tool as an MCP tool: each call runs as a job, with a time budget and a cursor. */
export function toolOfInsight({ input, published, run, ...rest }: InsightTool): Tool {
  return defineTool({
    ...rest,
    effect: "read",
    access: [{ toolsets: ["insight"], level: "fabricViewer" }],
    input: z.strictObject(input),
    publishedInput: published && publishedSchema(z.strictObject({ ...input, ...published })),
    run(given, context) {
      const { session, estate, access, progress } = context;
      const { cursor, ...asked }: JsonRecord = given;
      const surroundings = {
        ...estate.scope,
        reader: session.account.reader,
        budget: startBudget(context.msLeft()),
        progress,
        access,
        now: () => estate.now(),
      };
      const place = { query: [rest.name, asked], cursor: text.optional().parse(cursor) };
      // A server that cannot write has no journal, and must not open a store to find that out.
      const sentChanges = async (since: number, limit: number) =>
        (await session.services.broker()).sentBy(session, since, limit);
      const services = { pricing: session.services.pricing, sentChanges: hasBroker(context) ? sentChanges : undefined };
      return Job.run(surroundings, place, (job) => run(job, given, services));
    },
  });
}
