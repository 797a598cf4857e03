import * as z from "zod";
import { readOperation } from "../../query/read/parse-arguments.ts";
import type { JsonRecord } from "../../util/json.ts";
import { runningARead } from "../running-a-read.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";

const fabricRead = defineTool({
  name: "fabric_read",
  title: "Read anything in Fabric",
  description: "Runs any read that fabric_describe names, such as routes, BGP, metrics, events, VLANs and prices.",
  effect: "read",
  access: CORE_ACCESS,
  input: z.strictObject({
    operation: z.string().trim().max(100).describe("operationId"),
    arguments: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("Path and query parameters by name, limit, and the request as body"),
    cursor: z.string().max(100).optional(),
  }),
  ...runningARead((input: { operation: string; arguments?: JsonRecord }) => [
    readOperation(input.operation),
    input.arguments ?? {},
  ]),
});

export const tools: Tool[] = [fabricRead];
