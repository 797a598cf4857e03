import ipaddr from "ipaddr.js";
import { demand } from "../errors.ts";

export const FAMILIES = [4, 6] as const;
export type Family = (typeof FAMILIES)[number];

export const familyOf = (address: string): Family => (address.includes(":") ? 6 : 4);

const parserFor = (family: Family) => (family === 4 ? ipaddr.IPv4 : ipaddr.IPv6);

export function demandPrefix(prefix: string, family: Family, property: string): void {
  demand(parserFor(family).isValidCIDR(prefix), property, `Must be an IPv${family} address with a prefix length`);
}

/** Whether `inner`, a prefix or a single address, lies within the prefix `outer`. */
export function contains(outer: string, inner: string): boolean {
  const [address = "", length] = inner.split("/");
  if (familyOf(outer) !== familyOf(inner) || !parserFor(familyOf(inner)).isValid(address)) return false;
  const [network, bits] = ipaddr.parseCIDR(outer);
  return (length === undefined || Number(length) >= bits) && ipaddr.parse(address).match(network, bits);
}

export const lengthOf = (prefix: string): number => Number(prefix.split("/")[1]);

/** Of the items whose prefix covers `inner`, the one with the longest prefix. */
export const longestMatch = <T>(items: T[], prefixOf: (item: T) => string, inner: string): T | undefined =>
  items
    .filter((item) => contains(prefixOf(item), inner))
    .sort((a, b) => lengthOf(prefixOf(b)) - lengthOf(prefixOf(a)))[0];

/** Text that sorts the prefixes of one family by address, and then by length. */
export function sortKeyOf(prefix: string): string {
  const [address, length] = ipaddr.parseCIDR(prefix);
  return Buffer.from([...address.toByteArray(), length]).toString("hex");
}

export const overlap = (a: string, b: string): boolean => contains(a, b) || contains(b, a);

export const samePrefix = (a: string, b: string): boolean => contains(a, b) && contains(b, a);

export const networkOf = (prefix: string): string =>
  `${parserFor(familyOf(prefix)).networkAddressFromCIDR(prefix)}/${prefix.split("/")[1]}`;
