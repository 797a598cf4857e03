import { pipeline } from "node:stream";
import { INVALID_REQUEST, type JSONRPCMessage, type RequestId, type Transport } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { enabledToolsFor, toolCountWarning } from "../../mcp/enabled-tools.ts";
import { LONGEST_LINE_BYTES, limitLines } from "../../mcp/line-limit.ts";
import { PlainCallTransport } from "../../mcp/plain-call-transport.ts";
import { serialised } from "../../mcp/serialise.ts";
import { createMcpServer } from "../../mcp/server.ts";
import { batched } from "../../util/batched.ts";
import { once } from "../../util/once.ts";
import type { Settings } from "../settings/settings.ts";
import { operatorCredentials } from "../upstream.ts";
import type { LocalSession } from "./local-session.ts";

/** Writes one line in the log's format. The logger itself is not loaded at start-up, for speed. */
function logEarly(level: "warn" | "error", msg: string): void {
  process.stderr.write(`${JSON.stringify({ level, time: new Date().toISOString(), msg })}\n`);
}

class BatchingTransport extends StdioServerTransport {
  readonly #output = batched((lines) => process.stdout.write(lines));

  override async send(message: JSONRPCMessage): Promise<void> {
    this.#output.write(`${serialised(message)}\n`);
  }

  override close(): Promise<void> {
    this.#output.flush();
    return super.close();
  }
}

/** MCP on standard input and output. `clientGone` resolves when either of them has closed. */
export function openStdio() {
  const input = limitLines(refuseLine);
  const transport = new BatchingTransport(input, process.stdout, { maxBufferSize: Number.POSITIVE_INFINITY });

  function refuseLine(bytes: number, id: RequestId | undefined): void {
    const message = `A message of ${bytes} bytes was not read: the limit is ${LONGEST_LINE_BYTES / 2 ** 20} MiB.`;
    logEarly("error", message);
    void transport.send({ jsonrpc: "2.0", id, error: { code: INVALID_REQUEST, message } });
  }

  const clientGone = new Promise((resolve) => {
    pipeline(process.stdin, input, (error) => error && resolve(error));
    // The transport pauses its input when it gives up, as it does when its output is closed.
    input.once("end", resolve).once("pause", resolve);
  });
  return { transport, clientGone };
}

/** Serves one client. The Fabric client and everything behind it load with the first tool call. */
export function serveLocally(settings: Settings, simulated: boolean, wire: Transport): { close(): Promise<void> } {
  // Throws if the credentials are missing, so that the start fails and not the first call.
  if (!simulated) operatorCredentials(settings);
  const offer = enabledToolsFor(settings);
  const warning = toolCountWarning(offer.definitions.length);
  if (warning) logEarly("warn", warning);

  let opened: LocalSession | undefined;
  const session = once(async () => {
    const effective = simulated ? (await (await import("../practice.ts")).startPractice(settings)).settings : settings;
    opened = (await import("./local-session.ts")).openLocalSession(effective, simulated);
    return opened;
  });
  const options = { offer, simulated, session };
  const transport = new PlainCallTransport(wire, options);
  const served = serveStdio(
    ({ era }) => {
      transport.era = era;
      return createMcpServer({ era, clientCapabilities: transport.clientCapabilities, ...options });
    },
    { transport },
  );
  return {
    async close() {
      await served.close();
      await opened?.close();
    },
  };
}
