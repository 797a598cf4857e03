import { destination, type Logger, pino, stdTimeFunctions } from "pino";

import { batched } from "./batched.ts";

export type Log = Logger;

// Once a terminal has closed, each write fails. Unheard, that would end the process.
const stderr = destination({ fd: 2, sync: true }).on("error", () => {});
const output = batched((lines) => stderr.write(lines));
process.on("exit", output.flush);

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
    output,
  );
}
