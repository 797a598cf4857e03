import fc from "fast-check";
import { expect, test } from "vitest";
import { aggregateFor, denialBy, matchIn } from "../../src/network/routes.ts";
import { percentile } from "../../src/resources/metrics/model.ts";
import { freeRanges, tagsIn, takenBy } from "../../src/resources/ports/vlans.ts";
import { policyOf, ruleOf } from "../../src/resources/route-policies/model.ts";
import { routeOf } from "../../src/resources/routes/model.ts";
import { selects } from "../../src/resources/streams/model.ts";
import { parsePrefix } from "../../src/util/prefixes.ts";

const SEEDED = { seed: 6, numRuns: 200 };

test("a percentile is the least sample that enough of them do not exceed", () => {
  const samples = fc.array(fc.integer({ min: 0, max: 1e11 }), { maxLength: 300, size: "max" });
  fc.assert(
    fc.property(samples, fc.integer({ min: 0, max: 100 }), (values, percent) => {
      const enough = values.filter(
        (limit) => 100 * values.filter((value) => value <= limit).length >= percent * values.length,
      );
      expect(percentile(values, percent)).toBe(values.length ? Math.min(...enough) : undefined);
    }),
    SEEDED,
  );
});

const tag = fc.oneof(
  fc.integer({ min: 0, max: 12 }),
  fc.integer({ min: 4085, max: 4095 }),
  fc.integer({ min: 0, max: 4095 }),
);
const span = fc.tuple(tag, tag).map((ends) => ends.sort((a, b) => a - b));
const reservation = fc
  .tuple(
    fc.constantFrom("RESERVED", "RELEASED"),
    fc.oneof(
      fc.record({ vlanTag: tag }),
      span.map(([vlanTagMin, vlanTagMax]) => ({ vlanTagMin, vlanTagMax })),
      fc.record({ vlanSTag: tag, vlanCTag: tag }, { requiredKeys: ["vlanSTag"] }),
      fc.tuple(tag, span).map(([vlanSTag, [vlanCTagMin, vlanCTagMax]]) => ({ vlanSTag, vlanCTagMin, vlanCTagMax })),
    ),
  )
  .map(([state, tags]): any => ({ state, ...tags }));

test("free VLANs are those that trying every tag finds", () => {
  const holdsOuter = (row: any, outer: number) =>
    row.vlanTag === outer || row.vlanSTag === outer || (row.vlanTagMin <= outer && outer <= row.vlanTagMax);
  const holdsInner = (row: any, inner: number) =>
    "vlanCTag" in row ? row.vlanCTag === inner : !(inner < row.vlanCTagMin || inner > row.vlanCTagMax);
  fc.assert(
    fc.property(
      fc.array(reservation),
      tag,
      fc.option(fc.integer({ min: 2, max: 12 }), { nil: undefined, freq: 2 }),
      (rows, lowest, outer) => {
        const isTaken = (one: number) =>
          rows.some(
            (row) => row.state === "RESERVED" && holdsOuter(row, outer ?? one) && (!outer || holdsInner(row, one)),
          );
        const naive = Array.from({ length: 4091 }, (_, index) => index + 2).filter(
          (one) => one >= lowest && !isTaken(one),
        );
        const free = freeRanges(takenBy(rows, outer), lowest);
        expect([...tagsIn(free)].join()).toBe(naive.join());
        expect(free.every(([first], index) => first > (free[index - 1]?.[1] ?? 0) + 1)).toBe(true);
      },
    ),
    SEEDED,
  );
});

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

test("a selector matches as its regular expression does", () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  fc.assert(
    fc.property(text("a", "b", "*"), text("a", "b"), (pattern, candidate) => {
      expect(selects(pattern, candidate)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(candidate));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
