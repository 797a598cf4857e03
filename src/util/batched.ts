/** Writes what one turn of the event loop has to say at its end, together, since each write is a system call. */
export function batched(write: (text: string) => void) {
  let waiting = "";
  function flush(): void {
    if (waiting) write(waiting);
    waiting = "";
  }
  return {
    flush,
    write(text: string): void {
      if (!waiting) setImmediate(flush);
      waiting += text;
    },
  };
}
