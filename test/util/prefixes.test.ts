import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { contains, longestMatch, networkText, overlap, parsePrefix, samePrefix } from "../../src/util/prefixes.ts";
import { parsed, RUNS, written } from "../support/prefixes.ts";

describe("prefixes", () => {
  it("agree with comparing bits as text", () => {
    fc.assert(
      fc.property(written, written, (a, b) => {
        expect(contains(parsed(a), parsed(b))).toBe(b.bits.startsWith(a.bits));
        expect(overlap(parsed(a), parsed(b))).toBe(b.bits.startsWith(a.bits) || a.bits.startsWith(b.bits));
        expect(samePrefix(parsed(a), parsed(b))).toBe(a.bits === b.bits);
        expect(networkText(parsed(a)) === networkText(parsed(b))).toBe(a.bits === b.bits);
      }),
      RUNS,
    );
  });

  it("find the longest match that sorting finds", () => {
    fc.assert(
      fc.property(fc.array(written), written, (table, target) => {
        const covering = table.filter(({ bits }) => target.bits.startsWith(bits));
        const [longest] = covering.sort((a, b) => b.bits.length - a.bits.length);
        expect(longestMatch(table, parsed(target), parsed)).toBe(longest);
      }),
      RUNS,
    );
  });

  it.each(["", "10.1/8", "010.0.0.0/8", "0x0a.0.0.0/8", "10.0.0.0/33", "10.0.0.0/08", "::/129", "fe80::1%eth0", "a"])(
    "refuse %j",
    (text) => expect(parsePrefix(text)).toBeUndefined(),
  );

  it("take a lone address as a host route, and have one spelling", () => {
    expect(networkText(parsePrefix("10.1.2.3")!)).toBe("10.1.2.3/32");
    expect(networkText(parsePrefix("2001:DB8:0:0::1/32")!)).toBe("2001:db8::/32");
  });
});
