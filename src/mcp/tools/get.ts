import * as z from "zod";
import { text } from "../../insight/insight-tool.ts";
import { getOne } from "../../query/search/get-one.ts";
import { publishedSchema } from "../../util/published-schema.ts";
import { resource } from "../resource-argument.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";

const id = text.describe("UUID, code or whole name");

const fabricGet = defineTool({
  name: "fabric_get",
  title: "Get one Fabric resource",
  description: "Everything about one resource. Several with one name give the candidates.",
  effect: "read",
  access: CORE_ACCESS,
  input: z.strictObject({ resource, id }),
  // The list of resources is long, and is published once.
  publishedInput: publishedSchema(z.strictObject({ resource: text.describe("As in fabric_search"), id })),
  run: (input, { estate }) => getOne(estate, input.resource, input.id),
});

export const tools: Tool[] = [fabricGet];
