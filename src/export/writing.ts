import { setImmediate as nextTurn } from "node:timers/promises";
import type { ExportFormat, ExportSource } from "./format.ts";

const CHUNK_LENGTH = 64 * 1024;

/** A format's text in chunks of a useful size. The figures are known once the last has been taken. */
export class Writing implements AsyncIterable<string> {
  rows = 0;
  bytes = 0;
  readonly #pieces: AsyncGenerator<string, number>;
  readonly #signal: AbortSignal;

  constructor(format: Pick<ExportFormat, "write">, source: ExportSource) {
    this.#pieces = format.write(source);
    this.#signal = source.job.signal;
  }

  async *[Symbol.asyncIterator]() {
    for (let isDone = false; !isDone; ) {
      let chunk = "";
      while (!isDone && chunk.length < CHUNK_LENGTH) {
        const piece = await this.#pieces.next();
        isDone = piece.done === true;
        if (piece.done) this.rows = piece.value;
        else chunk += piece.value;
      }
      // A long export would otherwise hold up every other caller, and never hear of its own cancellation.
      await nextTurn();
      this.#signal.throwIfAborted();
      this.bytes += Buffer.byteLength(chunk);
      yield chunk;
    }
  }
}
