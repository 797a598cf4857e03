import ipaddr from "ipaddr.js";

export type Family = 4 | 6;

export interface Prefix {
  family: Family;
  /** As it was written, host bits included. */
  address: ipaddr.IPv4 | ipaddr.IPv6;
  length: number;
}

export const FAMILIES: readonly Family[] = [4, 6];

const BITS = { 4: 32, 6: 128 };
const WRITTEN = /^([0-9a-f.:]+)(?:\/(0|[1-9]\d{0,2}))?$/i;

/** A prefix, or a lone address as a host route. Octal, hex and short IPv4 forms are refused: tools disagree on them. */
export function parsePrefix(text: string): Prefix | undefined {
  const [, host = "", written] = WRITTEN.exec(text) ?? [];
  const family = host.includes(":") ? 6 : 4;
  const length = written === undefined ? BITS[family] : Number(written);
  const isValid = family === 4 ? ipaddr.IPv4.isValidFourPartDecimal(host) : ipaddr.IPv6.isValid(host);
  return isValid && length <= BITS[family] ? { family, address: ipaddr.parse(host), length } : undefined;
}

/** The prefix in its one standard spelling, with the host bits cleared. */
export function networkText({ family, address, length }: Prefix): string {
  return `${(family === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${address}/${length}`)}/${length}`;
}

/** The address alone, as a host route. */
export const hostOf = (prefix: Prefix): Prefix => ({ ...prefix, length: BITS[prefix.family] });

/** Whether every address of `inner` is in `outer`. A prefix contains itself. */
export function contains(outer: Prefix, inner: Prefix): boolean {
  return (
    outer.family === inner.family && outer.length <= inner.length && inner.address.match(outer.address, outer.length)
  );
}

export const overlap = (a: Prefix, b: Prefix) => contains(a, b) || contains(b, a);

export const samePrefix = (a: Prefix, b: Prefix) => a.length === b.length && contains(a, b);

/** The first of the most specific items whose prefix contains `target`. */
export function longestMatch<Item>(
  items: Iterable<Item>,
  target: Prefix,
  prefixOf: (item: Item) => Prefix | undefined,
): Item | undefined {
  let best: { item: Item; length: number } | undefined;
  for (const item of items) {
    const prefix = prefixOf(item);
    if (prefix && prefix.length > (best?.length ?? -1) && contains(prefix, target))
      best = { item, length: prefix.length };
  }
  return best?.item;
}
