/** Stops waiting for `work` when `signal` fires. The work itself goes on, as others may be waiting for it too. */
export function abortable<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    const stopListening = () => signal.removeEventListener("abort", stop);
    work.then(resolve, reject).then(stopListening);
  });
}
