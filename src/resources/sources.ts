import type { CompileContext } from "../change/change-type.ts";
import type { Call } from "../fabric/catalogue.ts";
import type { Account } from "../fabric/client/account.ts";
import type { Reader } from "../fabric/client/reader.ts";
import type { Estate } from "../query/estate.ts";

export interface Sources {
  /** The account's reader or, in a plan, one that shows the planned state. */
  reader: Pick<Reader, "read">;
  readRaw: CompileContext["readRaw"];
}

function onceEach<Reply>(read: (call: Call) => Promise<Reply>): (call: Call) => Promise<Reply> {
  const replies = new Map<string, Promise<Reply>>();
  return (call) => {
    const key = JSON.stringify(call);
    const reply = replies.get(key) ?? read(call);
    replies.set(key, reply);
    return reply;
  };
}

/**
 * Fresh reads for one proposal or one recheck. Its checks, its steps and its assessment ask for many of the same things,
 * and share one reply, so each read runs under `signal` and not under that of whoever asked first.
 */
export function sourcesFor(
  { reader }: Account,
  writer: { readRaw(call: Call, signal: AbortSignal): ReturnType<Sources["readRaw"]> },
  signal: AbortSignal,
): Sources {
  return {
    reader: { read: onceEach((call) => reader.read(call, signal)) },
    readRaw: onceEach(async (call) => writer.readRaw(await reader.withTokenUuids(call, signal), signal)),
  };
}

/** A raw read knows no project list, so the same read must first pass the estate's check. */
export function withinProjects(estate: Estate, readRaw: Sources["readRaw"]): Sources["readRaw"] {
  return async (call) => {
    if (estate.scope.projects) await estate.read(call);
    return readRaw(call);
  };
}
