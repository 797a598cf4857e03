import * as z from "zod";
import { text } from "../../insight/insight-tool.ts";
import { describe } from "../describe/index.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";

const fabricDescribe = defineTool({
  name: "fabric_describe",
  title: "Describe Fabric",
  description:
    "Finds the right call or recipe by keywords, or explains a resource, an operation or a change type: arguments, filters and an example.",
  effect: "read",
  access: CORE_ACCESS,
  input: z.strictObject({ topic: text }),
  run: ({ topic }, { access, enabledTools }) => describe(topic, access, enabledTools),
});

export const tools: Tool[] = [fabricDescribe];
