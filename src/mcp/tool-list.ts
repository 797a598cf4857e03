import type { Tool as Definition } from "@modelcontextprotocol/server";
import type { Requirement } from "../policy/access.ts";
import { publishedSchema } from "../util/published-schema.ts";
import type { Tool } from "./tool.ts";
import { TOOL_GROUPS } from "./tool-modules.ts";

export interface ListedTool {
  definition: Definition;
  access: readonly Requirement[];
  /** Where the declaration is in `TOOL_GROUPS`. */
  place: [group: number, index: number];
}

const ANNOTATIONS: Record<Tool["effect"], Definition["annotations"]> = {
  read: { readOnlyHint: true },
  probe: { readOnlyHint: false, destructiveHint: false },
  propose: { readOnlyHint: false, destructiveHint: false },
  confirm: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
};

function definitionOf({ name, title, description, effect, input, publishedInput }: Tool): Definition {
  const inputSchema = (publishedInput ?? publishedSchema(input)) as Definition["inputSchema"];
  return { name, title, description, inputSchema, annotations: ANNOTATIONS[effect] };
}

const groups = await Promise.all(TOOL_GROUPS.map((load) => load()));

/** The build replaces this module with its value, so that a server can list its tools without loading any. */
export const LISTING: ListedTool[] = groups.flatMap(({ tools }, group) =>
  tools.map((tool, index) => ({ definition: definitionOf(tool), access: tool.access, place: [group, index] })),
);
