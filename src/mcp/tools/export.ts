import * as z from "zod";
import type { ExportFormat } from "../../export/format.ts";
import { EXPORT_FORMATS } from "../../export/formats.ts";
import { saveExport } from "../../export/save.ts";
import { text } from "../../insight/insight-tool.ts";
import type { JobCall } from "../../insight/jobs.ts";
import { runAsJob } from "../run-as-job.ts";
import { CORE_ACCESS, defineTool, type Tool } from "../tool.ts";

const STILL_READING = "There is no file yet. Repeat this call with next_cursor as cursor, within two minutes.";

const receipt: JobCall["page"] = ({ head, progress }, _after, cursorAt) =>
  progress ? { partial: true, progress, next_cursor: cursorAt(), next_step: STILL_READING } : head;

const fabricExport = defineTool({
  name: "fabric_export",
  title: "Export to a file",
  description:
    "Writes every row of a search, read or insight tool to a file, such as a spreadsheet. Gives its path or url, not its rows.",
  effect: "read",
  access: CORE_ACCESS,
  input: z.strictObject({
    tool: text.describe("Such as fabric_search"),
    arguments: z.record(z.string(), z.unknown()).optional().describe("That tool's"),
    format: z
      .enum(EXPORT_FORMATS.map(({ name }) => name))
      .default("csv")
      .describe("For terraform of everything, search projects. html: a map, of fabric_draw_topology"),
    cursor: text.optional(),
  }),
  async run({ tool, arguments: given = {}, format: formatName, cursor }, context) {
    const { services, person } = context.session;
    const format = EXPORT_FORMATS.find(({ name }) => name === formatName) as ExportFormat;
    // Loaded here, because it needs the list of tools, which is made by loading this file.
    const { checkWholeCall } = await import("../whole-call.ts");
    const { input, forCaller } = await checkWholeCall(tool, given, format, context);
    const { sourceIn, ...order } = forCaller(context, "every row");
    return runAsJob(context, {
      ...order,
      query: ["fabric_export", tool, input, formatName],
      cursor,
      // A preview must not write a file.
      work: async (job) => (job.isWhole ? saveExport(sourceIn(job), format, services.saveExport, person) : {}),
      page: receipt,
    });
  },
});

export const tools: Tool[] = [fabricExport];
