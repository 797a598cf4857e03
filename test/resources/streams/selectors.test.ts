import fc from "fast-check";
import { expect, test } from "vitest";
import { selects } from "../../../src/resources/streams/model.ts";

const SEEDED = { seed: 6, numRuns: 200 };

test("a selector matches as its regular expression does", () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  fc.assert(
    fc.property(text("a", "b", "*"), text("a", "b"), (pattern, candidate) => {
      expect(selects(pattern, candidate)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(candidate));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});
