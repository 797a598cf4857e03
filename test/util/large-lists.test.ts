import { expect, test } from "vitest";
import { mapInTurns } from "../../src/util/in-turns.ts";
import { stringSharer } from "../../src/util/shared-strings.ts";

test("a long list is mapped in order, and other work runs before it is done", async () => {
  const numbers = Array.from({ length: 1000 }, (_, index) => index);
  let [mapped, mappedWhenOtherRan] = [0, 1000];
  setImmediate(() => {
    mappedWhenOtherRan = mapped;
  });
  expect(await mapInTurns(numbers, () => mapped++)).toEqual(numbers);
  expect(mappedWhenOtherRan).toBeLessThan(1000);
});

test("sharing strings changes no value", () => {
  const text = `{"name":"a long enough name","none":null,"ends":[{"__proto__":"a long enough name"}],"mbps":5}`;
  const share = stringSharer();
  for (const _ of [1, 2]) expect(JSON.stringify(share(JSON.parse(text)))).toBe(text);
});
