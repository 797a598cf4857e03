/** Resolves on the first request to stop. A second SIGINT or SIGTERM ends the process at once. */
export function untilStopped(): Promise<unknown> {
  // A terminal that closes can send SIGHUP twice, once itself and once through the shell.
  return new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve).on("SIGHUP", resolve));
}
