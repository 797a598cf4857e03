// The MCP Apps extension. A host that does not declare it is told nothing of the view.
import { CLIENT_CAPABILITIES_META_KEY, type Tool as Definition, type Server } from "@modelcontextprotocol/server";
import { at } from "../../util/json.ts";
import type { CallOptions } from "../call.ts";

const EXTENSION = "io.modelcontextprotocol/ui";
const APP_TYPE = "text/html;profile=mcp-app";
const APP_URI = "ui://equinix-fabric/estate.html";
export const APP_CAPABILITY = { extensions: { [EXTENSION]: { mimeTypes: [APP_TYPE] } } };

const TOOLS_WITH_VIEW = ["fabric_draw_topology", "fabric_check_health", "fabric_check_capacity"];

/** What the client declares in a message: in `initialize` in the 2025 revisions, and in every request since. */
export const capabilitiesIn = (message: unknown): unknown =>
  at(message, "method") === "initialize"
    ? at(message, "params", "capabilities")
    : at(message, "params", "_meta", CLIENT_CAPABILITIES_META_KEY);

export function rendersApps(capabilities: unknown): boolean {
  const types = at(capabilities, "extensions", EXTENSION, "mimeTypes");
  return Array.isArray(types) && types.includes(APP_TYPE);
}

/** Serves the view, if a tool that has it is on, and gives the tool list that names it. */
export function registerApp(server: Server, options: CallOptions): Definition[] {
  const { definitions, tools } = options.offer;
  if (!TOOLS_WITH_VIEW.some((name) => tools.has(name))) return definitions;
  server.registerCapabilities({ resources: {}, extensions: { [EXTENSION]: {} } });
  // Hosts offer what is listed to the model, which has no use for the page or its data.
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params }, { mcpReq }) => {
    const { uri } = params;
    if (uri === APP_URI) {
      const { appPage } = await import("../../view/page.ts");
      // With no `csp`, the host too allows the page no address.
      return { contents: [{ uri, mimeType: APP_TYPE, text: await appPage(), _meta: { ui: { prefersBorder: true } } }] };
    }
    const { readViewData } = await import("./view-data.ts");
    return { contents: [{ uri, mimeType: "application/json", text: await readViewData(uri, options, mcpReq.signal) }] };
  });
  return definitions.map((tool) =>
    TOOLS_WITH_VIEW.includes(tool.name) ? { ...tool, _meta: { ui: { resourceUri: APP_URI } } } : tool,
  );
}
