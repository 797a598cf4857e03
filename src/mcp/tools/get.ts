import * as z from "zod";
import { text } from "../../insight/insight-tool.ts";
import { getOne } from "../../query/search/get-one.ts";
import { RELATED } from "../../resources/index.ts";
import { publishedSchema } from "../../util/published-schema.ts";
import { resourceWithId } from "../resource-argument.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";

const id = text.describe("UUID, code or whole name");

const fabricGet = defineTool({
  name: "fabric_get",
  title: "Get one Fabric resource",
  description:
    "Everything about one resource, with its BGP, filters or rules. Several with one name give the candidates.",
  effect: "read",
  access: CORE_ACCESS,
  input: z.strictObject({ resource: resourceWithId, id }),
  // The list of resources is long, and is published once.
  publishedInput: publishedSchema(z.strictObject({ resource: text.describe("As in fabric_search"), id })),
  run: (input, { estate }) => getOne(estate, input.resource, input.id, RELATED),
});

export const tools: Tool[] = [fabricGet];
