import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { loadSettings, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { serveLocally } from "../local-server.ts";
import { untilStopped } from "../signals.ts";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, SETTING_FLAGS);
  const server = serveLocally(await loadSettings(values), values.demo ?? false, new StdioServerTransport());
  // The transport pauses its input when it gives up, as it does on a line past its size limit.
  const inputOver = new Promise((resolve) =>
    process.stdin.once("end", resolve).once("close", resolve).once("pause", resolve),
  );
  await Promise.race([untilStopped(), inputOver]);
  await server.close();
  return 0;
}
