import type { Reader } from "../../fabric/client/reader.ts";

/** One proposal's reads. Its checks, its steps and its assessment ask for many of the same things, and get one reply. */
export function readingOnce(reader: Pick<Reader, "read">, signal: AbortSignal): Pick<Reader, "read"> {
  const replies = new Map<string, Promise<unknown>>();
  return {
    // Not under the asker's own signal, which would end the read for the others too.
    read(call) {
      const key = JSON.stringify(call);
      const reply = replies.get(key) ?? reader.read(call, signal);
      replies.set(key, reply);
      return reply;
    },
  };
}
