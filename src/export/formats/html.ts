import type { ViewParts } from "../../view/data.ts";
import type { ExportFormat } from "../format.ts";

/** A file cannot read more later. The drawing has everything, and a check waits only for what it is about. */
const PARTS_BY_TOOL = new Map<string, (keyof ViewParts)[]>([
  ["fabric_draw_topology", ["map", "traffic", "cost"]],
  ["fabric_check_health", ["map"]],
  ["fabric_check_capacity", ["map", "traffic"]],
  ["fabric_estimate_cost", ["map", "cost"]],
]);

const NOT_IN_VIEW = ["quote", "show", "top"];

export const HTML: ExportFormat = {
  name: "html",
  extension: "html",
  mediaType: "text/html; charset=utf-8",
  unsuitedTo({ tool, input }) {
    if (!PARTS_BY_TOOL.has(tool))
      return "html is the estate view. Export fabric_draw_topology for the map with faults, traffic and cost, or fabric_check_health, fabric_check_capacity or fabric_estimate_cost for the map with that part.";
    const unused = NOT_IN_VIEW.find((name) => input[name] !== undefined);
    if (unused || (input.group_by ?? "project") !== "project")
      return `html shows cost by project. Leave out ${unused ?? "group_by"}, or export as csv.`;
    return undefined;
  },
  async *write({ tool, input, job, services, simulated }) {
    const { readPage } = await import("../../view/export-page.ts");
    const { html, connections } = await readPage(job, PARTS_BY_TOOL.get(tool) ?? [], input, { services, simulated });
    yield html;
    return connections;
  },
};
