import {
  legacyStatelessFallback,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { at, isRecord } from "../../util/json.ts";
import type { RunningCall } from "../plain-call.ts";
import { needsStream } from "./classify.ts";
import type { LegacySession } from "./relay.ts";

/** Resolves when the server has closed, and `cleanUp` has run. */
function closing(server: Server, cleanUp: () => void): Promise<void> {
  const { onclose } = server;
  return new Promise((resolve) => {
    server.onclose = () => {
      cleanUp();
      onclose?.();
      resolve();
    };
  });
}

/** Serves the 2025 revisions of the protocol, in which a cancellation or an answer is a request of its own. */
export class LegacyTransport {
  /** The calls that this replica is running, so that a cancellation which lands here reaches their sockets. */
  readonly #running = new Map<string, { cancel?: () => unknown }>();

  /** Lets a plain call's client cancel it, until it ends. */
  follow({ ended, cancel }: RunningCall, session: LegacySession, requestId: unknown): void {
    void ended.then(this.#track(session, requestId, cancel));
  }

  async serve(request: Request, body: unknown, session: LegacySession, server: Server): Promise<Response> {
    for (const message of [body].flat().filter(isRecord)) {
      if ("result" in message || "error" in message) await session.answer(message);
      else if (message.method === "notifications/cancelled") await this.#cancel(session, message.params);
    }
    const closed = closing(
      server,
      this.#track(session, at(body, "id"), () => server.close()),
    );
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
    await this.#running.get(session.keyOf("call", requestId))?.cancel?.();
    // Guard: a cancellation reaches the other replica.
    await session.cancel(requestId);
  }

  /** Gives the function that forgets the call again. */
  #track(session: LegacySession, requestId: unknown, cancel: () => unknown): () => void {
    const key = session.keyOf("call", requestId);
    const call: { cancel?: () => unknown } = { cancel };
    this.#running.set(key, call);
    return () => {
      // A map's old tables keep deleted entries until a full collection, and `cancel` leads to the whole reply.
      call.cancel = undefined;
      if (this.#running.get(key) === call) this.#running.delete(key);
    };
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
