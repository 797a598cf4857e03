import { pipeline } from "node:stream";
import { INVALID_REQUEST, type RequestId } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { LONGEST_LINE_BYTES, limitLines } from "../../mcp/line-limit.ts";
import { serveLocally } from "../../server/stdio/local-server.ts";
import { loadSettings, parseFlags, SETTING_FLAGS } from "../invocation.ts";
import { untilStopped } from "../signals.ts";

export async function run(args: string[]): Promise<number> {
  const { values } = parseFlags(args, SETTING_FLAGS);
  const settings = await loadSettings(values);
  const input = limitLines(refuseLine);
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });

  function refuseLine(bytes: number, id: RequestId | undefined): void {
    const message = `A message of ${bytes} bytes was not read: the limit is ${LONGEST_LINE_BYTES / 2 ** 20} MiB.`;
    const line = { level: "error", time: new Date().toISOString(), msg: message };
    process.stderr.write(`${JSON.stringify(line)}\n`);
    // Sending fails only when the client has gone, and then the server stops anyway.
    transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } }).catch(() => {});
  }

  const server = serveLocally(settings, values.demo ?? false, transport);
  const inputOver = new Promise((resolve) => {
    pipeline(process.stdin, input, (error) => error && resolve(error));
    // The transport pauses its input when it gives up, as it does when its output is closed.
    input.once("end", resolve).once("pause", resolve);
  });
  await Promise.race([untilStopped(), inputOver]);
  await server.close();
  return 0;
}
