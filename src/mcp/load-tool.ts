import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { type Access, allows, refusal } from "../policy/access.ts";
import { didYouMean } from "../util/did-you-mean.ts";
import { quoted } from "../util/escape.ts";
import { accessToTool, type EnabledTools } from "./enabled-tools.ts";
import type { ListedTool, Tool } from "./tool.ts";
import { toolsIn } from "./tool-file.ts";
import { importToolFile } from "./tool-list.ts";

export function enabledToolNamed(name: string, offer: Pick<EnabledTools, "tools" | "access">): ListedTool {
  const listed = offer.tools.get(name);
  if (listed) return listed;
  const ways = accessToTool(name);
  if (ways.length) throw refusal(offer.access, name, ways);
  const message = `Unknown tool ${quoted(name)}.${didYouMean(name, offer.tools.keys())}`;
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

const toolsByFile = new Map<string, Tool[]>();

async function load(file: string): Promise<Tool[]> {
  const tools = await toolsIn(await importToolFile(file));
  toolsByFile.set(file, tools);
  return tools;
}

export async function declarationOf({ definition: { name }, file }: ListedTool, access: Access): Promise<Tool> {
  const tools = toolsByFile.get(file) ?? (await load(file));
  const tool = tools.find((declared) => declared.name === name && allows(access, declared.access));
  if (!tool) throw new Error(`The tool list names ${name}, but ${file} does not declare it.`);
  return tool;
}
