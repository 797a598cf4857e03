import * as z from "zod";
import { startBudget } from "../../insight/budget.ts";
import { Job } from "../../insight/job.ts";
import { QUOTE, quotePrice } from "../../insight/quote.ts";
import { checkCapacity } from "../../insight/tools/check-capacity.ts";
import { checkHealth } from "../../insight/tools/check-health.ts";
import { checkMonitoring } from "../../insight/tools/check-monitoring.ts";
import { checkResilience } from "../../insight/tools/check-resilience.ts";
import { drawTopology } from "../../insight/tools/draw-topology.ts";
import { COST_GROUPS, estimateCost } from "../../insight/tools/estimate-cost.ts";
import { explainRoute } from "../../insight/tools/explain-route.ts";
import { findVlan } from "../../insight/tools/find-vlan.ts";
import { getLatency } from "../../insight/tools/get-latency.ts";
import { listChanges } from "../../insight/tools/list-changes.ts";
import { ACTING_TOOLSETS } from "../../policy/toolsets.ts";
import { badArgument } from "../../query/columns.ts";
import type { Result } from "../../query/result.ts";
import { VALID_TAGS } from "../../resources/ports/vlans.ts";
import type { JsonRecord } from "../../util/json.ts";
import { publishedSchema } from "../../util/published-schema.ts";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";

const text = z.string().trim().min(1).max(500);
const scope = {
  project_id: text.optional(),
  metro: text.optional(),
  resource: text.optional().describe("Name or UUID of a connection, port or router"),
};
const cursor = text.optional();
const tag = z.int().min(VALID_TAGS[0]).max(VALID_TAGS[1]);

interface Declaration<Shape extends z.ZodRawShape> extends Pick<Tool, "name" | "title" | "description"> {
  input: Shape;
  /** Shorter forms of some fields, for hosts to be shown. */
  published?: z.ZodRawShape;
  run(job: Job, input: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<Result>;
}

/** Whether this server has the broker, whatever the caller's own level. */
const hasBroker = ({ access }: ToolContext) =>
  ACTING_TOOLSETS.some((toolset) => toolset !== "probe" && access.toolsets.has(toolset));

function insightTool<Shape extends z.ZodRawShape>({ input, published, run, ...rest }: Declaration<Shape>): Tool {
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
      return Job.run(surroundings, place, (job) => run(job, given, context));
    },
  });
}

export const tools: Tool[] = [
  insightTool({
    name: "fabric_check_health",
    title: "Check health",
    description: "BGP down or flapping, links down, stuck orders and whose move it is, expiring tokens.",
    input: { ...scope, cursor },
    run: checkHealth,
  }),
  insightTool({
    name: "fabric_check_capacity",
    title: "Check capacity",
    description:
      "Hot, idle and unmeasured links and ports: p95, peak, drops, errors, and whether one leg could carry a pair.",
    input: { ...scope, since: text.optional().describe("Default 7d"), cursor },
    run: checkCapacity,
  }),
  insightTool({
    name: "fabric_check_resilience",
    title: "Check resilience",
    description: "Single points of failure and weak pairs, or what one failure takes down.",
    input: { ...scope, if_down: text.optional().describe("Port, router, connection, switch or metro"), cursor },
    run: checkResilience,
  }),
  insightTool({
    name: "fabric_check_monitoring",
    title: "Check monitoring",
    description: "Links with no stream, metrics, usage alert or working destination.",
    input: { ...scope, cursor },
    run: checkMonitoring,
  }),
  insightTool({
    name: "fabric_estimate_cost",
    title: "Estimate cost",
    description: "Monthly cost of the estate, or a quote for something new.",
    input: { ...scope, group_by: z.enum(COST_GROUPS).optional(), quote: QUOTE.optional(), cursor },
    published: {
      quote: z
        .looseObject({})
        .optional()
        .describe(
          "{metro,bandwidth_mbps,z_metro?,from?:port|router|device,to?:provider|port|device,term_months?}, {metro,router_package} or {ibx,port_mbps}",
        ),
    },
    async run(job, { quote, ...question }, { session }) {
      if (quote && Object.keys(question).length) throw badArgument("Give quote alone, with its metro inside it.");
      const settings = await session.services.pricing();
      return quote ? quotePrice(job, quote, settings) : estimateCost(job, question, settings);
    },
  }),
  insightTool({
    name: "fabric_explain_route",
    title: "Explain a route",
    description: "Whether a prefix is received, installed and advertised, and which rule stops it.",
    input: { prefix: text, resource: text.describe("The connection that should get it, or its router"), cursor },
    run: explainRoute,
  }),
  insightTool({
    name: "fabric_find_vlan",
    title: "Find a free VLAN",
    description: "A tag that is free on all these ports, checked by Fabric.",
    input: {
      ports: z.array(text).min(1).max(20).describe("Names or UUIDs"),
      lowest: tag.optional(),
      s_tag: tag.optional().describe("QINQ: find an inner tag under this"),
    },
    run: findVlan,
  }),
  insightTool({
    name: "fabric_get_latency",
    title: "Get latency",
    description: "Latency now against the baseline, from metro to `to`, or on every path in use.",
    input: { ...scope, to: text.optional(), cursor },
    run: getLatency,
  }),
  insightTool({
    name: "fabric_list_changes",
    title: "List changes",
    description: "Who changed what, failures first.",
    input: {
      ...scope,
      since: text.optional().describe("ISO or 24h; default 7d"),
      until: text.optional(),
      user: text.optional(),
      cursor,
    },
    run(job, question, context) {
      const { session } = context;
      // A server that cannot write has no journal, and must not open a store to find that out.
      const journal = async (since: number, limit: number) =>
        (await session.services.broker()).sentBy(session, since, limit);
      return listChanges(job, question, hasBroker(context) ? journal : undefined);
    },
  }),
  insightTool({
    name: "fabric_draw_topology",
    title: "Draw the topology",
    description: "A Mermaid diagram by metro, with faults marked.",
    input: { ...scope, cursor },
    run: drawTopology,
  }),
];
