import type { Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { enabledToolsFor, toolCountWarning } from "../../mcp/enabled-tools.ts";
import { createMcpServer } from "../../mcp/server.ts";
import { once } from "../../util/once.ts";
import type { Settings } from "../settings/settings.ts";
import { operatorCredentials } from "../upstream.ts";
import type { LocalSession } from "./local-session.ts";
import { logEarly } from "./transport.ts";

/** Serves one client. The Fabric client and everything behind it load with the first tool call. */
export function serveLocally(settings: Settings, simulated: boolean, transport: Transport): { close(): Promise<void> } {
  // Throws if the credentials are missing, so that the start fails and not the first call.
  if (!simulated) operatorCredentials(settings);
  const offer = enabledToolsFor(settings);
  const warning = toolCountWarning(offer.definitions.length);
  if (warning) logEarly("warn", warning);

  let opened: LocalSession | undefined;
  const session = once(async () => {
    const effective = simulated ? (await (await import("../practice.ts")).startPractice(settings)).settings : settings;
    opened = await (await import("./local-session.ts")).openLocalSession(effective, simulated);
    return opened;
  });
  const served = serveStdio(({ era }) => createMcpServer({ era, offer, simulated, session }), { transport });
  return {
    async close() {
      await served.close();
      await opened?.close();
    },
  };
}
