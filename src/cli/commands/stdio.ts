import { serveLocally } from "../../server/stdio/local-server.ts";
import { loadSettings, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { untilStopped } from "../signals.ts";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, SETTING_FLAGS);
  const server = serveLocally(await loadSettings(values), values.demo ?? false);
  await Promise.race([untilStopped(), server.clientGone]);
  await server.close();
  return 0;
}
