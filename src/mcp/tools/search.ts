import * as z from "zod";
import { text } from "../../insight/insight-tool.ts";
import { reusingReference } from "../../query/reuse.ts";
import { filtersOf } from "../../query/search/filter-arguments.ts";
import { LARGEST_LIMIT } from "../../query/search/layout.ts";
import { search } from "../../query/search/search.ts";
import { GATHERED } from "../../resources/index.ts";
import { resource } from "../resource-argument.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";
import { searchInWhole } from "../whole-search.ts";

// A host can send a list as one text with commas.
const words = z
  .array(text)
  .max(40)
  .transform((items) => items.flatMap((item) => item.split(",").map((word) => word.trim())).filter(Boolean))
  .transform((items) => (items.length ? items : undefined))
  .optional();

const input = z.strictObject({
  resource,
  name: text.optional().describe("Part of the name"),
  metro: text.optional().describe("Code or name; either end"),
  project_id: text.optional(),
  status: words,
  where: z
    .record(z.string(), z.unknown(), { error: 'must be an object such as {"bandwidth_mbps": {"gte": 1000}}' })
    .refine((where) => Object.keys(where).length <= 40, "takes at most 40 columns")
    .optional()
    .describe('{column: value | [any of] | {ne|gt|gte|lt|lte|contains: value}}. Times: ISO, "7d" ago, "+30d" ahead'),
  fields: words.describe("Columns to return"),
  sort: words.describe("Columns; -column descends"),
  group_by: words
    .refine((columns = []) => columns.length <= 4, "takes at most 4 columns")
    .describe("Count by these columns"),
  limit: z.int().min(1).max(LARGEST_LIMIT).optional(),
  fresh: z.boolean().optional(),
  cursor: text.optional(),
});

function searchOf(given: z.output<typeof input>) {
  const { resource, fields, sort, group_by, limit, cursor, fresh = false } = given;
  const asked = { resource, ...filtersOf(given), fields, sort, groupBy: group_by, limit, cursor };
  return { asked, fresh, gathered: GATHERED.find(({ name }) => name === asked.resource) };
}

const fabricSearch = defineTool({
  name: "fabric_search",
  title: "Search Fabric",
  description:
    "Lists or counts resources across all pages. Deleted ones are hidden and counted unless status names them or is ALL. " +
    "fabric_describe gives a resource's columns.",
  effect: "read",
  access: CORE_ACCESS,
  input,
  async run(given, context) {
    const { estate, session, signal } = context;
    const { asked, fresh, gathered } = searchOf(given);
    if (!gathered) return search(reusingReference(estate, session.account, signal), asked);
    // Loaded here, so that a plain search does not wait for the code of jobs.
    const [{ runAsJob }, { searchJob }] = await Promise.all([
      import("../run-as-job.ts"),
      import("../../insight/search-job.ts"),
    ]);
    return runAsJob(context, { ...searchJob(gathered, asked), fresh });
  },
  whole(given) {
    const { asked, fresh, gathered } = searchOf(given);
    return searchInWhole(asked, gathered, fresh);
  },
});

export const tools: Tool[] = [fabricSearch];
