import { readdirSync } from "node:fs";
import type { Tool as Definition } from "@modelcontextprotocol/server";
import { publishedSchema } from "../util/published-schema.ts";
import type { ListedTool, Tool } from "./tool.ts";
import { type ToolFile, toolsIn } from "./tool-file.ts";

// The build replaces this module with what it finds, so that a server can list its tools without loading any.

const SOURCE = new URL("../", import.meta.url);
const filesIn = (folder: string, ending = ".ts") =>
  readdirSync(new URL(folder, SOURCE))
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => folder + name);
const FILES = [...filesIn("insight/tools/"), ...filesIn("mcp/tools/"), ...filesIn("mcp/hosted-names/", "-tools.ts")];

// A host that drops tools keeps the first ones.
const LISTED_FIRST = ["fabric_search", "fabric_get", "fabric_describe", "fabric_read"];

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

export const importToolFile = (file: string): Promise<ToolFile> => import(new URL(file, SOURCE).href);

async function listedIn(file: string): Promise<ListedTool[]> {
  const tools = await toolsIn(await importToolFile(file));
  if (tools.length === 0) throw new Error(`src/${file} exports no tool. Export one, or move the file.`);
  return tools.map((tool) => ({ definition: definitionOf(tool), access: tool.access, file }));
}

const found: ListedTool[] = [];
for (const file of FILES) {
  const listed = await listedIn(file);
  const clash = found.find((other) => listed.some(({ definition }) => definition.name === other.definition.name));
  if (clash) throw new Error(`src/${clash.file} and src/${file} both declare ${clash.definition.name}.`);
  found.push(...listed);
}

export const LISTING: ListedTool[] = [
  ...LISTED_FIRST.flatMap((name) => found.filter(({ definition }) => definition.name === name)),
  ...found.filter(({ definition }) => !LISTED_FIRST.includes(definition.name)),
];
