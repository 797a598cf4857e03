import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin } from "vitest/config";
import type { Guard } from "./guards.ts";

/** The files of a guard as they would be without it. Throws if its text is no longer in the source exactly once. */
export function sourcesWithout({ name, edits }: Guard): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [file, text, replacement] of edits) {
    const parts = (sources.get(resolve(file)) ?? readFileSync(file, "utf8")).split(text);
    if (parts.length !== 2)
      throw new Error(`The guard "${name}" expects this once in ${file}, not ${parts.length - 1} times: ${text}`);
    sources.set(resolve(file), parts.join(replacement));
  }
  return sources;
}

/** Takes a guard out as its files are loaded. Nothing on disk changes. */
export function without(guard: Guard): Plugin {
  const sources = sourcesWithout(guard);
  return { name: "without-guard", enforce: "pre", load: (id) => sources.get(resolve(id)) };
}
