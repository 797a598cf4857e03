import { setImmediate } from "node:timers/promises";

/** A break in a long computation, so that other calls are served and its own call's deadline can end it. */
export async function giveWay(signal: AbortSignal | undefined): Promise<void> {
  await setImmediate();
  signal?.throwIfAborted();
}
