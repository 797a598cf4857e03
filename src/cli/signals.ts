/** Resolves on the first request to stop. A second one of the same kind ends the process at once. */
export function untilStopped(): Promise<unknown> {
  return new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
}
