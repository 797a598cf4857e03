import * as z from "zod";
import { defineTool, type Tool } from "../tool.ts";
import { CORE, fabricGet, fabricSearch } from "./search.ts";

// These two need the schema catalogue, which a search does not, so their work loads on first use.
const fabricDescribe = defineTool({
  name: "fabric_describe",
  title: "Describe Fabric",
  description:
    "Finds the right call by keywords, or explains a resource, an operation or a change type: arguments, filters and an example.",
  effect: "read",
  access: CORE,
  input: z.strictObject({ topic: z.string().trim().min(1).max(500) }),
  run: async ({ topic }, { access }) => (await import("../describe/index.ts")).describe(topic, access),
});

const fabricRead = defineTool({
  name: "fabric_read",
  title: "Read anything in Fabric",
  description: "Runs any read that fabric_describe names, such as routes, BGP, metrics, events, VLANs and prices.",
  effect: "read",
  access: CORE,
  input: z.strictObject({
    operation: z.string().trim().max(100).describe("operationId"),
    arguments: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("Path and query parameters by name, limit, and the request as body"),
    cursor: z.string().max(100).optional(),
  }),
  async run(input, { estate }) {
    const [{ readOperation }, { runRead }] = await Promise.all([
      import("../../query/read/parse-arguments.ts"),
      import("../../query/read/run-read.ts"),
    ]);
    return runRead(estate, readOperation(input.operation), input.arguments ?? {}, input.cursor);
  },
});

export const tools: Tool[] = [fabricSearch, fabricGet, fabricDescribe, fabricRead];
