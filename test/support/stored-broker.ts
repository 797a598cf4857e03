import { PassThrough } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { onTestFinished } from "vitest";
import { Account, Endpoint } from "../../src/fabric/client/account.ts";
import { enabledToolsFor } from "../../src/mcp/enabled-tools.ts";
import { createMcpServer } from "../../src/mcp/server.ts";
import { createServices } from "../../src/server/services.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { Sealer } from "../../src/store/sealer.ts";
import { createLog } from "../../src/util/log.ts";
import { brokerOptions, withBroker } from "./broker.ts";
import { connectClient, environmentFor, type ServerOptions } from "./harness.ts";

interface Options extends ServerOptions {
  grantId?: string;
  granted?: () => boolean;
}

/** A server whose proposals are in a database that the test can reach, as they are behind `serve`. */
export async function brokerOn(
  simulator: any,
  database: any,
  { grantId = "grant", granted = () => true, ...given }: Options = {},
) {
  const options = brokerOptions(given);
  const settings = parseSettings(environmentFor(simulator, options));
  const endpoint = new Endpoint(simulator.url, settings.apiTimeoutMs);
  const account = new Account(endpoint, simulator.accounts[options.account ?? "admin"], settings.concurrency);
  const services = createServices(settings, {
    log: createLog("silent"),
    accessOf: async () => (granted() ? settings : undefined),
    storage: async () => ({ proposals: database, journal: database, sealer: new Sealer("a secret for tests") }),
  });
  const [toServer, toClient] = [new PassThrough(), new PassThrough()];
  const session = () => ({ services, account, grantId });
  serveStdio(({ era }) => createMcpServer({ era, offer: enabledToolsFor(settings), simulated: false, session }), {
    transport: new StdioServerTransport(toServer, toClient),
  });
  onTestFinished(() => services.drain().then(() => endpoint.close()));
  return { ...withBroker(await connectClient(new StdioServerTransport(toClient, toServer), options)), services };
}
