import { expect, test } from "vitest";
import { parseAst } from "vitest/node";
import { GUARDS, removalsOf } from "../../scripts/faults/guards.ts";
import { allMarks, marksIn } from "../../scripts/faults/marks.ts";
import { sourcesWithout } from "../../scripts/faults/without-guard.ts";

const MARKS = allMarks();

test("every mark in the source is in the table, once, and the reverse", () => {
  const inTable = new Set(GUARDS.flatMap((guard) => Object.keys(removalsOf(guard))));
  expect(GUARDS.length).toBeGreaterThanOrEqual(39);
  expect(MARKS.map(({ name }) => name).sort()).toEqual([...inTable].sort());
});

test.each(GUARDS)("the source still parses without the guard: $name", (guard) => {
  const sources = [...sourcesWithout(guard, MARKS).values()];
  expect(sources.length).toBeGreaterThan(0);
  for (const source of sources) expect(() => parseAst(source, { lang: "ts" })).not.toThrow();
});

test.each([
  ["if (any.name) stop();", "any.name"],
  ["const late: boolean =\n  now > limit;", "now > limit"],
  ["return rows === 1n;", "rows === 1n"],
  ["await check(grant);", "await check(grant);"],
  ['.where("a", f(b))\n.execute();', '.where("a", f(b))'],
])("a mark finds its code whatever that is called: %s", (code, marked) => {
  const source = `async function f() {\n"→"; query\n// Guard: an example.\n${code}\n}`;
  const found = marksIn("example.ts", source).map(({ name, start, end }) => [name, source.slice(start, end)]);
  expect(found).toEqual([["an example", marked]]);
});

test("a mark that is missing, repeated or above nothing is an error, as is a removal that changes nothing", () => {
  const [guard] = GUARDS;
  expect(() => sourcesWithout(guard, [])).toThrow("exactly once");
  expect(() => sourcesWithout(guard, [...MARKS, ...MARKS])).toThrow("exactly once");
  expect(() => marksIn("example.ts", "{\n// Guard: stale.\n}")).toThrow("above no statement");
  expect(() => sourcesWithout({ ...guard, removal: (code) => code }, MARKS)).toThrow("changes nothing");
});
