import { openStdio, serveLocally } from "../../server/stdio/local-server.ts";
import { loadSettings, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { untilStopped } from "../signals.ts";

export async function run(args: string[]): Promise<void> {
  const { values } = parseFlags(args, SETTING_FLAGS);
  const settings = await loadSettings(values);
  const { transport, clientGone } = openStdio();
  const server = serveLocally(settings, values.demo ?? false, transport);
  await Promise.race([untilStopped(), clientGone]);
  await server.close();
}
