import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import type { CallOptions } from "../call.ts";
import { type PlainCall, type RunningCall, runPlainCall } from "../plain-call.ts";
import { serialised } from "../serialise.ts";

// A proxy must pass each event on as it comes.
const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

/** Answers in plain JSON, unless there is progress to send first: only then is a stream opened. */
export function respondTo(call: PlainCall, options: CallOptions): RunningCall & { response: Promise<Response> } {
  let respond!: (response: Response) => void;
  const response = new Promise<Response>((resolve) => {
    respond = resolve;
  });
  let events: WritableStreamDefaultWriter<Uint8Array> | undefined;
  // Writing fails once the client has left, which also cancels the call.
  const ignore = () => {};

  function send(message: JSONRPCMessage): void {
    const isReply = "id" in message;
    if (isReply && !events) {
      // Hono writes the length into the headers that it is given, so no two responses may share them.
      respond(new Response(serialised(message), { headers: { "content-type": "application/json" } }));
      return;
    }
    if (!events) {
      const { readable, writable } = new TransformStream<Uint8Array>();
      events = writable.getWriter();
      respond(new Response(readable, { headers: { ...STREAM_HEADERS } }));
    }
    events.write(Buffer.from(`event: message\ndata: ${serialised(message)}\n\n`)).catch(ignore);
    if (isReply) events.close().catch(ignore);
  }

  const running = runPlainCall(call, options, send);
  function cancel(): void {
    running.cancel();
    // A cancelled call has no result.
    if (events) events.close().catch(ignore);
    else respond(new Response(null, { status: 202 }));
  }
  return { response, ended: running.ended, cancel };
}
