import fc from "fast-check";
import { expect, test } from "vitest";
import { aggregateFor, denialBy, matchIn } from "../../src/network/routes.ts";
import { policyOf, ruleOf } from "../../src/resources/route-policies/model.ts";
import { routeOf } from "../../src/resources/routes/model.ts";
import { parsePrefix } from "../../src/util/prefixes.ts";

const SEEDED = { seed: 6, numRuns: 200 };

// A prefix as the bits that it fixes, after a common first byte. Few bits make nesting common.
const bits = fc.array(fc.constantFrom("0", "1"), { maxLength: 5 }).map((digits) => digits.join(""));

test.each([4, 6])("IPv%i matches, filters and aggregates agree with comparing bits", (family) => {
  const textOf = (fixed: string) => {
    const byte = Number.parseInt(fixed.padEnd(8, "0"), 2);
    return `${family === 4 ? `10.${byte}.0.0` : `20${byte.toString(16).padStart(2, "0")}::`}/${8 + fixed.length}`;
  };
  const longest = (all: string[]) => all.toSorted((a, b) => b.length - a.length).map(textOf)[0];
  fc.assert(
    fc.property(fc.array(fc.tuple(bits, fc.boolean())), bits, (entries, wanted) => {
      const table = entries.map(([fixed]) => routeOf({ prefix: textOf(fixed) })!);
      const target = parsePrefix(textOf(wanted))!;
      const covering = entries.map(([fixed]) => fixed).filter((fixed) => wanted.startsWith(fixed));
      const { route, moreSpecifics } = matchIn(table, target);
      expect(route?.text).toBe(longest(covering));
      expect(moreSpecifics).toBe(entries.filter(([fixed]) => fixed !== wanted && fixed.startsWith(wanted)).length);

      const aggregates = table.map((one) => ({ ...one, aggregationUuid: "" }));
      expect(aggregateFor(aggregates, target)?.text).toBe(longest(covering.filter((fixed) => fixed !== wanted)));

      const rules = entries.map(([fixed, exact]) => ({
        prefix: textOf(fixed),
        prefixMatch: exact ? "exact" : "orlonger",
      }));
      const passes = entries.some(([fixed, exact]) => (exact ? fixed === wanted : wanted.startsWith(fixed)));
      expect(denialBy([{ ...policyOf({}), rules: rules.map(ruleOf) }], target) === undefined).toBe(passes);
    }),
    SEEDED,
  );
});
