import * as z from "zod";
import { startBudget } from "../insight/budget.ts";
import { type InsightTool, text } from "../insight/insight-tool.ts";
import { answerCall } from "../insight/jobs.ts";
import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import type { JsonRecord } from "../util/json.ts";
import { publishedSchema } from "../util/published-schema.ts";
import { defineTool, type Tool, type ToolContext } from "./tool.ts";

/** Whether this server has the broker, whatever the caller's own level. */
const hasBroker = ({ access }: ToolContext) =>
  ACTING_TOOLSETS.some((toolset) => toolset !== "probe" && access.toolsets.has(toolset));

const JOB_INPUT = { fresh: z.boolean().optional(), cursor: text.optional() };

// More than one, since changes can be under way together and end in any order.
const LATEST_CHANGES = 5;

const namesResource = ({ resource }: JsonRecord) => resource !== undefined;

/** An insight tool as an MCP tool: a call starts a job or goes on with one, and waits for as long as it may. */
export function toolOfInsight({ input, published, run, isAboutOne = namesResource, ...rest }: InsightTool): Tool {
  return defineTool({
    ...rest,
    effect: "read",
    access: [{ toolsets: ["insight"], level: "fabricViewer" }],
    input: z.strictObject({ ...input, ...JOB_INPUT }),
    publishedInput: published && publishedSchema(z.strictObject({ ...input, ...published, ...JOB_INPUT })),
    async run({ cursor, fresh = false, ...asked }, context) {
      const { session, access, signal, progress } = context;
      const { account, grantId, services } = session;
      // A server that cannot write has no journal, and must not open a store to find that out.
      const sentChanges = async (since: number, limit: number) =>
        (await services.broker()).sentBy(session, since, limit);
      const offered = {
        pricing: services.pricing,
        keptPrices: () => services.keptPrices(session),
        sentChanges: hasBroker(context) ? sentChanges : undefined,
      };
      // Another replica may have sent a change. The journal, which they share, is the only sign of that.
      if (session.person && offered.sentChanges) {
        const latest = await sentChanges(0, LATEST_CHANGES);
        account.readings.dropIfChanged(latest.map(({ change_id, state }) => `${change_id} ${state}`).join());
      }
      return answerCall({
        account,
        grantId,
        access,
        projects: services.projects,
        query: [rest.name, asked],
        cursor,
        fresh,
        isAboutOne: isAboutOne(asked),
        signal,
        budget: startBudget(context.msLeft()),
        progress,
        mayContinue: () => services.mayContinue(grantId),
        work: (job) => run(job, asked, offered),
      });
    },
  });
}
