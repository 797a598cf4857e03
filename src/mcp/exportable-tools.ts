import { ACTING_TOOLSETS } from "../policy/toolsets.ts";
import type { ListedTool } from "./tool.ts";

const isActing = (toolset: string) => ACTING_TOOLSETS.some((acting) => acting === toolset);

/** Whether `fabric_export` and `call` may run a tool: it only reads, and needs no toolset that can act. */
export function isExportable({ definition, access }: ListedTool): boolean {
  const needsNoActing = access.some(({ toolsets }) => !toolsets.some(isActing));
  return definition.annotations?.readOnlyHint === true && needsNoActing && definition.name !== "fabric_export";
}
