import type { JSONRPCMessage, JSONRPCRequest, RequestId, Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { CallOptions } from "../call.ts";
import type { Exchange } from "../exchange.ts";
import { serialised } from "../serialise.ts";
import { createCallServer } from "../server.ts";

export interface RunningCall {
  response: Promise<Response>;
  cancel(): void;
}

interface Waiting {
  options: CallOptions;
  /** The id that the client gave its request. */
  clientId: RequestId;
  respond(response: Response): void;
}

/**
 * One SDK server for every client's plain calls in one protocol era, since building one costs more than most calls.
 * It is that server's transport. Each request gets an id of ours, so clients that use the same id are never confused.
 */
export class SharedServer implements Transport {
  onmessage: Transport["onmessage"];
  // Not a Map: V8 would keep each reply that passed through it until a full garbage collection.
  readonly #waiting: Record<string, Waiting> = {};
  #lastId = 0;

  static async open(era: Exchange["era"]): Promise<SharedServer> {
    const transport = new SharedServer();
    const server = createCallServer(era, (id) => transport.#waiting[id]?.options);
    // `serveStdio` takes any transport, and is the SDK's only way to keep a server in the 2026 era.
    if (era === "modern") serveStdio(() => server, { transport });
    else await server.connect(transport);
    return transport;
  }

  run(request: JSONRPCRequest, options: CallOptions): RunningCall {
    const id = ++this.#lastId;
    const response = new Promise<Response>((respond) => {
      this.#waiting[id] = { options, clientId: request.id, respond };
    });
    this.onmessage?.({ ...request, id });
    return { response, cancel: () => this.#cancel(id) };
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    // A reply in plain JSON has no room for a notification.
    if ("method" in message || message.id === undefined) return;
    const call = this.#take(message.id);
    const headers = { "content-type": "application/json" };
    call?.respond(new Response(serialised({ ...message, id: call.clientId }), { headers }));
  }

  #cancel(requestId: RequestId): void {
    const call = this.#take(requestId);
    if (!call) return;
    this.onmessage?.({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
    // A cancelled call has no result.
    call.respond(new Response(null, { status: 202 }));
  }

  #take(id: RequestId): Waiting | undefined {
    const call = this.#waiting[id];
    delete this.#waiting[id];
    return call;
  }
}
