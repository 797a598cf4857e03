import {
  legacyStatelessFallback,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { at, isRecord } from "../../util/json.ts";
import type { LegacySession } from "./relay.ts";

/** Only progress and questions are sent before a result. Everything else is cheaper as plain JSON. */
function needsStream(body: unknown): boolean {
  return (
    Array.isArray(body) ||
    at(body, "params", "_meta", "progressToken") !== undefined ||
    at(body, "params", "name") === "fabric_confirm_change"
  );
}

/** Serves the 2025 revisions of the protocol, one server a request. */
export class LegacyTransport {
  /** The calls that this replica is running, so that a cancellation which lands here reaches their sockets. */
  readonly #running = new Map<string, Server>();

  async serve(request: Request, body: unknown, session: LegacySession, server: Server): Promise<Response> {
    for (const message of [body].flat().filter(isRecord)) {
      if ("result" in message || "error" in message) await session.answer(message);
      else if (message.method === "notifications/cancelled") await this.#cancel(session, message.params);
    }
    const closed = this.#track(server, session.keyOf("call", at(body, "id")));
    try {
      if (needsStream(body)) return await legacyStatelessFallback(() => server)(request, { parsedBody: body });
      const response = await this.#replyInJson(request, body, server, closed);
      if (response.ok && at(body, "method") === "initialize")
        response.headers.set("mcp-session-id", session.newId(at(body, "params")));
      return response;
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  async #cancel(session: LegacySession, params: unknown): Promise<void> {
    // Without a session, request ids of several connections could be taken for one another.
    if (!session.capabilities) return;
    const requestId = at(params, "requestId");
    await this.#running.get(session.keyOf("call", requestId))?.close();
    // Guard: a cancellation reaches the other replica.
    await session.cancel(requestId);
  }

  /** Resolves when the server has closed. */
  #track(server: Server, key: string): Promise<void> {
    this.#running.set(key, server);
    const { onclose } = server;
    return new Promise((resolve) => {
      server.onclose = () => {
        if (this.#running.get(key) === server) this.#running.delete(key);
        onclose?.();
        resolve();
      };
    });
  }

  async #replyInJson(request: Request, body: unknown, server: Server, closed: Promise<void>): Promise<Response> {
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    request.signal.addEventListener("abort", () => void server.close());
    const response = await Promise.race([transport.handleRequest(request, { parsedBody: body }), closed]);
    await server.close();
    // A cancelled call has no result.
    return response ?? new Response(null, { status: 202 });
  }
}
