import fc from "fast-check";
import { parsePrefix } from "../../src/util/prefixes.ts";

export const RUNS = { seed: 5, numRuns: 500 };

/** A prefix as text, and as the string of its network bits. Few bits vary, so that prefixes often meet. */
export const written = fc
  .tuple(fc.constantFrom(32, 128), fc.array(fc.nat(127), { maxLength: 2 }), fc.nat(128))
  .map(([size, ones, length]) => {
    const bits = Array.from({ length: size }, (_, at) => (ones.some((one) => one % size === at) ? 1 : 0)).join("");
    const groups = bits.match(size === 32 ? /.{8}/g : /.{16}/g)!.map((group) => Number.parseInt(group, 2));
    const address = size === 32 ? groups.join(".") : groups.map((group) => group.toString(16)).join(":");
    const kept = length % (size + 1);
    return { text: `${address}/${kept}`, bits: `${size}:${bits.slice(0, kept)}` };
  });
export const parsed = ({ text }: { text: string }) => parsePrefix(text)!;
