import { destination, type Logger, pino, stdTimeFunctions } from "pino";

export type Log = Logger;

/** JSON lines on stderr, since stdout belongs to the protocol. */
export function createLog(level: string): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // The default serialiser copies an error's own fields, which can hold a request or a database row.
      serializers: { err: (error: Error) => ({ type: error?.name, stack: error?.stack ?? String(error) }) },
    },
    // Once a terminal has closed, each line fails. Unheard, that would fail the call that logged it.
    destination({ fd: 2, sync: true }).on("error", () => {}),
  );
}
