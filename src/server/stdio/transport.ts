import { pipeline } from "node:stream";
import { INVALID_REQUEST, type RequestId } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { LONGEST_LINE_BYTES, limitLines } from "../../mcp/line-limit.ts";

/** Writes one line in the log's format. The logger itself is not loaded at start-up, for speed. */
export function logEarly(level: "warn" | "error", msg: string): void {
  process.stderr.write(`${JSON.stringify({ level, time: new Date().toISOString(), msg })}\n`);
}

/** MCP on standard input and output. `clientGone` resolves when either of them has closed. */
export function openStdio() {
  const input = limitLines(refuseLine);
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });

  function refuseLine(bytes: number, id: RequestId | undefined): void {
    const message = `A message of ${bytes} bytes was not read: the limit is ${LONGEST_LINE_BYTES / 2 ** 20} MiB.`;
    logEarly("error", message);
    // Sending fails only when the client has gone, and then the server stops anyway.
    transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } }).catch(() => {});
  }

  const clientGone = new Promise((resolve) => {
    pipeline(process.stdin, input, (error) => error && resolve(error));
    // The transport pauses its input when it gives up, as it does when its output is closed.
    input.once("end", resolve).once("pause", resolve);
  });
  return { transport, clientGone };
}
