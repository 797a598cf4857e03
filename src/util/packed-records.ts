import { deflateSync, inflateSync } from "node:zlib";
import type { JsonRecord } from "./json.ts";

const RECORDS_IN_BLOCK = 32;

/** Many similar records, deflated in blocks to about a tenth of their JSON. They are quickest to get in order. */
export class PackedRecords {
  readonly #blocks: Buffer[] = [];
  #newest: string[] = [];
  #opened = { block: -1, texts: [] as string[] };

  /** Gives the record's place. */
  add(record: JsonRecord): number {
    if (this.#newest.length === RECORDS_IN_BLOCK) {
      // Copied, since zlib's result can be a small part of a large buffer, and would keep all of that.
      this.#blocks.push(Buffer.from(deflateSync(this.#newest.join("\n"), { level: 1 })));
      this.#newest = [];
    }
    return this.#blocks.length * RECORDS_IN_BLOCK + this.#newest.push(JSON.stringify(record)) - 1;
  }

  get(place: number): JsonRecord {
    const block = Math.floor(place / RECORDS_IN_BLOCK);
    const packed = this.#blocks[block];
    if (packed && this.#opened.block !== block)
      this.#opened = { block, texts: String(inflateSync(packed)).split("\n") };
    return JSON.parse((packed ? this.#opened.texts : this.#newest)[place % RECORDS_IN_BLOCK] as string);
  }
}
