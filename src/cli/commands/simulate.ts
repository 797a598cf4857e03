import { MAX_CONNECTIONS, startSimulator } from "../../simulator/index.ts";
import { parseFlags, wholeFlag } from "../invocation.ts";
import { say } from "../output.ts";
import { untilStopped } from "../signals.ts";

export async function run(args: string[]): Promise<void> {
  const { values } = parseFlags(args, { port: { type: "string" }, connections: { type: "string" } });
  const simulator = await startSimulator({
    port: wholeFlag("port", values.port, 65_535),
    connections: wholeFlag("connections", values.connections, MAX_CONNECTIONS),
    logRequests: false,
  });
  const { admin, ...others } = simulator.accounts;
  say(
    "# A simulated Equinix Fabric is running. These lines work as an env file.",
    `EQUINIX_API_ENDPOINT=${simulator.url}`,
    `EQUINIX_API_CLIENTID=${admin.clientId}`,
    `EQUINIX_API_CLIENTSECRET=${admin.clientSecret}`,
    "# Other accounts (client id, secret):",
    ...Object.values(others).map((other) => `#   ${other.clientId}  ${other.clientSecret}  ${other.description}`),
  );
  await untilStopped();
  await simulator.close();
}
