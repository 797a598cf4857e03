import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide, routeFilterOf } from "../../src/resources/route-policies/model.ts";
import { contains, longestMatch, networkText, overlap, parsePrefix, samePrefix } from "../../src/util/prefixes.ts";

const RUNS = { seed: 5, numRuns: 500 };

/** A prefix as text, and as the string of its network bits. Few bits vary, so that prefixes often meet. */
const written = fc
  .tuple(fc.constantFrom(32, 128), fc.array(fc.nat(127), { maxLength: 2 }), fc.nat(128))
  .map(([size, ones, length]) => {
    const bits = Array.from({ length: size }, (_, at) => (ones.some((one) => one % size === at) ? 1 : 0)).join("");
    const groups = bits.match(size === 32 ? /.{8}/g : /.{16}/g)!.map((group) => Number.parseInt(group, 2));
    const address = size === 32 ? groups.join(".") : groups.map((group) => group.toString(16)).join(":");
    const kept = length % (size + 1);
    return { text: `${address}/${kept}`, bits: `${size}:${bits.slice(0, kept)}` };
  });
const parsed = ({ text }: { text: string }) => parsePrefix(text)!;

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

describe("a route filter", () => {
  it("passes a route when some rule matches it, and names the most specific", () => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(written, fc.constantFrom("exact", "orlonger", undefined))),
        written,
        (rules, route) => {
          const matching = rules
            .filter(([{ bits }, match]) => (match === "exact" ? bits === route.bits : route.bits.startsWith(bits)))
            .sort(([a], [b]) => b.bits.length - a.bits.length);
          const rows = rules.map(([{ text }, prefixMatch]) => ({ prefix: text, prefixMatch }));
          const { permitted, rule } = decide(routeFilterOf({}, rows), parsed(route));
          expect([permitted, rule?.text]).toEqual([matching.length > 0, matching[0]?.[0].text]);
        },
      ),
      RUNS,
    );
  });

  it("follows a rule's action and the filter's default, and ignores a deleted rule", () => {
    const filter = routeFilterOf({ notMatchedRuleAction: "ALLOW" }, [
      { prefix: "10.0.0.0/8", action: "DENY" },
      { prefix: "10.1.0.0/16", state: "DEPROVISIONED" },
    ]);
    expect(decide(filter, parsePrefix("10.1.0.0/24")!).permitted).toBe(false);
    expect(decide(filter, parsePrefix("192.0.2.0/24")!).permitted).toBe(true);
  });
});
