import { deflateRawSync, inflateRawSync } from "node:zlib";

/** Plain data in a small part of its memory, for what is kept in case it is needed. */
export class Packed<Value> {
  readonly text: string;

  constructor(value: Value) {
    this.text = deflateRawSync(JSON.stringify(value), { level: 1 }).toString("latin1");
  }

  unpack(): Value {
    return JSON.parse(inflateRawSync(Buffer.from(this.text, "latin1")).toString());
  }
}
