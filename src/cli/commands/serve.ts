import { format } from "node:util";
import { setFlagsFromString } from "node:v8";
import { startRemoteServer } from "../../server/remote/remote-server.ts";
import type { Settings } from "../../server/settings/settings.ts";
import { createLog } from "../../util/log.ts";
import { loadSettings, parseFlags, SETTING_FLAGS, wholeFlag } from "../invocation.ts";
import { say } from "../output.ts";
import { untilStopped } from "../signals.ts";

const DEFAULT_PORT = 8080;

const whatPracticeKeeps = ({ inMemory, dataDir }: Settings) =>
  inMemory
    ? "Nothing is kept, so after a restart each host must be signed out and in again. Set EQUINIX_MCP_DATA_DIR to keep sign-ins."
    : `Sign-ins are kept in ${dataDir}. The simulated network starts afresh each time.`;

export async function run(args: string[]): Promise<void> {
  const { values } = parseFlags(args, { ...SETTING_FLAGS, port: { type: "string" }, host: { type: "string" } });
  const port = wholeFlag("port", values.port, 65_535) ?? DEFAULT_PORT;
  const host = (values.host || "127.0.0.1").replace(/^\[(.*)\]$/, "$1");
  const given = await loadSettings(values);
  const demo = values.demo ? await (await import("../../server/practice.ts")).startServedPractice(given) : undefined;

  // On a machine with much memory V8 lets the heap reach four times what is in use, and a few large scans do that.
  setFlagsFromString("--heap-growing-percent=25");
  // V8 would learn to put some of a call's objects straight into the old generation, where they keep its reply alive.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const stopped = untilStopped();
  // oidc-provider writes to the console as it loads, and stderr is to be JSON lines only.
  const log = createLog(given.logLevel);
  console.warn = (...parts) => log.warn(format(...parts));
  const server = await startRemoteServer(demo?.settings ?? given, {
    port,
    host,
    simulator: demo?.simulator,
    ownsProcess: true,
  });
  const serving = `Serving MCP at ${server.url}${demo ? " (simulated)" : ""}, listening on port ${server.port}.`;
  say(serving, ...(demo ? [whatPracticeKeeps(demo.settings)] : []));
  await stopped;
  await server.close();
  await demo?.simulator.close();
}
