import { expect, test } from "vitest";
import { GUARDS } from "../../scripts/faults/guards.ts";
import { sourcesWithout } from "../../scripts/faults/without-guard.ts";

test.each(GUARDS)("the table of guards still matches the source: $name", (guard) => {
  expect(sourcesWithout(guard).size).toBeGreaterThan(0);
});

test("a guard whose text has gone is an error", () => {
  const edits: any = [["src/broker/execute/send.ts", "text that is not there", ""]];
  expect(() => sourcesWithout({ name: "stale", edits, breaks: "" })).toThrow("not 0 times");
});
