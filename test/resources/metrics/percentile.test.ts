import fc from "fast-check";
import { expect, test } from "vitest";
import { percentile } from "../../../src/resources/metrics/model.ts";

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
