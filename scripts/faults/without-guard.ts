import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "vitest/config";
import { type Guard, removalsOf } from "./guards.ts";
import type { Mark } from "./marks.ts";

/** The files of a guard as they would be without it. Throws if a mark is missing, or a removal changes nothing. */
export function sourcesWithout(guard: Guard, marks: Mark[]): Map<string, string> {
  const edits = Object.entries(removalsOf(guard)).map(([name, removal]) => {
    const [mark, ...others] = marks.filter((each) => each.name === name);
    if (!mark || others.length) throw new Error(`The source must have the mark "// Guard: ${name}." exactly once.`);
    return { ...mark, removal };
  });
  const sources = new Map<string, string>();
  // Last first, so that an edit does not shift those still to be made.
  for (const { name, file, start, end, removal } of edits.sort((one, other) => other.start - one.start)) {
    const source = sources.get(file) ?? readFileSync(file, "utf8");
    const code = source.slice(start, end);
    if (removal(code) === code) throw new Error(`The removal of "${name}" changes nothing in: ${code}`);
    sources.set(file, source.slice(0, start) + removal(code) + source.slice(end));
  }
  return sources;
}

/** Takes a guard out as its files are loaded. Nothing on disk changes. */
export function without(guard: Guard, marks: Mark[]): Plugin {
  const sources = sourcesWithout(guard, marks);
  return { name: "without-guard", enforce: "pre", load: (id) => sources.get(resolve(id)) };
}
