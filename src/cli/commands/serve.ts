import { format } from "node:util";
import { setFlagsFromString } from "node:v8";
import { startRemoteServer } from "../../server/remote/remote-server.ts";
import { createLog } from "../../util/log.ts";
import { loadSettings, parseFlags, SETTING_FLAGS, wholeFlag } from "../invocation.ts";
import { say } from "../output.ts";
import { untilStopped } from "../signals.ts";

const DEFAULT_PORT = 8080;

export async function run(args: string[]): Promise<void> {
  const { values } = parseFlags(args, { ...SETTING_FLAGS, port: { type: "string" }, host: { type: "string" } });
  const port = wholeFlag("port", values.port, 65_535) ?? DEFAULT_PORT;
  const host = (values.host || "127.0.0.1").replace(/^\[(.*)\]$/, "$1");
  const given = await loadSettings(values);
  const demo = values.demo ? await (await import("../../server/practice.ts")).startPractice(given) : undefined;
  const practice = Object.entries(demo?.simulator.accounts ?? {}).map(([name, account]) => ({ ...account, name }));

  // On a machine with much memory V8 lets the heap reach four times what is in use, and a few large scans do that.
  setFlagsFromString("--heap-growing-percent=40");
  const stopped = untilStopped();
  // oidc-provider writes to the console as it loads, and stderr is to be JSON lines only.
  const log = createLog(given.logLevel);
  console.warn = (...parts) => log.warn(format(...parts));
  const server = await startRemoteServer(demo?.settings ?? given, { port, host, practice, ownsProcess: true });
  say(`Serving MCP at ${server.url}${demo ? " (simulated)" : ""}, listening on port ${server.port}.`);
  await stopped;
  await server.close();
  await demo?.simulator.close();
}
