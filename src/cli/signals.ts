import { closeSync } from "node:fs";

/** As it exits, Node restores the terminal's settings through these, and aborts if the terminal has gone. */
function closeStandardStreams(): void {
  for (const descriptor of [0, 1, 2]) closeSync(descriptor);
}

/** Resolves on the first request to stop. A second SIGINT or SIGTERM ends the process at once. */
export function untilStopped(): Promise<unknown> {
  process.once("SIGHUP", () => process.once("exit", closeStandardStreams));
  // A terminal that closes can send SIGHUP twice, once itself and once through the shell.
  return new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve).on("SIGHUP", resolve));
}

/** Ends the program quietly when the reader of its output has gone, with the status that a shell gives for SIGPIPE. */
export function exitWhenOutputCloses(): void {
  process.stdout.on("error", (error) => {
    if (error.code !== "EPIPE") throw error;
    process.exit(141);
  });
}
