import type { Tool as Definition } from "@modelcontextprotocol/server";
import { type Access, allows } from "../policy/access.ts";
import type { ListedTool } from "./tool.ts";
import { LISTING } from "./tool-list.ts";

/** What one level is offered on one server. Build it once and reuse it for every request. */
export interface EnabledTools {
  access: Access;
  tools: ReadonlyMap<string, ListedTool>;
  definitions: Definition[];
}

/** Every way to be allowed a tool. There is none for a name that no tool has. */
export const accessToTool = (name: string) =>
  LISTING.flatMap(({ definition, access }) => (definition.name === name ? access : []));

export function enabledToolsFor(access: Access): EnabledTools {
  const tools = new Map<string, ListedTool>();
  for (const listed of LISTING) {
    // A tool whose schema depends on what is switched on is declared several times, the fullest first.
    if (!tools.has(listed.definition.name) && allows(access, listed.access)) tools.set(listed.definition.name, listed);
  }
  return { access, tools, definitions: [...tools.values()].map((listed) => listed.definition) };
}

const HOST_LIMITS = { Windsurf: 100, "VS Code": 128 };

/** Says which hosts would drop some of this many tools, if any would. */
export function toolCountWarning(count: number): string | undefined {
  const hosts = Object.entries(HOST_LIMITS).filter(([, limit]) => count > limit);
  if (hosts.length === 0) return undefined;
  const names = hosts.map(([host, limit]) => `${host} (limit ${limit})`).join(" and ");
  return `${count} tools are switched on, so ${names} would drop some. Name single families in EQUINIX_MCP_TOOLSETS instead of api.`;
}
