import type { InsightTool } from "../insight/insight-tool.ts";
import type { Tool } from "./tool.ts";

/** A file of `insight/tools/` has one tool as its default export. Any other file of tools exports `tools`. */
export interface ToolFile {
  default?: InsightTool;
  tools?: Tool[];
}

export async function toolsIn(file: ToolFile): Promise<Tool[]> {
  if (!file.default) return file.tools ?? [];
  const { toolOfInsight } = await import("./insight-adapter.ts");
  return [toolOfInsight(file.default)];
}
