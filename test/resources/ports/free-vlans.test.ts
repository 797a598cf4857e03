import fc from "fast-check";
import { expect, test } from "vitest";
import { freeRanges, tagsIn, takenBy } from "../../../src/resources/ports/vlans.ts";
import { exampleRows } from "../../support/example-rows.ts";
import { HAS_DOCUMENTS } from "../../support/openapi.ts";

const SEEDED = { seed: 6, numRuns: 200 };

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

test.skipIf(!HAS_DOCUMENTS)("Equinix's example VLANs are taken", () => {
  const reserved = exampleRows("getVlans").filter(({ state, type }) => state === "RESERVED" && /DOT1Q|QINQ/.test(type));
  expect(reserved).not.toEqual([]);
  for (const row of reserved) {
    expect(freeRanges(takenBy([row]))[0]).toEqual([2, (row.vlanTag ?? row.vlanTagMin ?? row.vlanSTag) - 1]);
  }
});
