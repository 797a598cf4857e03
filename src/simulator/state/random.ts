import { createHash } from "node:crypto";

/** A number in [0, 1) that depends only on its inputs. */
export function noise(seed: number, index: number): number {
  let x = Math.imul(seed, 0x9e3779b1) + Math.imul(index, 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
}

export const seedOf = (text: string): number => createHash("sha256").update(text).digest().readInt32BE();

/** The item at `index`, counting round and round the list. */
export function cycle<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new Error("Cannot choose from an empty list");
  return item;
}

export class Random {
  #drawn = 0;
  readonly #bytes = Buffer.alloc(16);

  constructor(private readonly seed: number) {}

  next(): number {
    return noise(this.seed, this.#drawn++);
  }

  choose<T>(items: readonly T[]): T {
    return cycle(items, Math.floor(this.next() * items.length));
  }

  uuid(): string {
    for (let offset = 0; offset < 16; offset += 4) this.#bytes.writeUInt32BE(this.next() * 2 ** 32, offset);
    const hex = this.#bytes.toString("hex");
    return [hex.slice(0, 8), hex.slice(8, 12), `4${hex.slice(13, 16)}`, `a${hex.slice(17, 20)}`, hex.slice(20)].join(
      "-",
    );
  }
}
