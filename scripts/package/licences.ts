import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";
import { bundledLibraries, type Library } from "./libraries.ts";

function noticeOf({ folder, name, version, license, author }: Library): string {
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} is bundled, but has no licence.`);
    const holder = (typeof author === "object" ? author.name : author) ?? `the authors of ${name}`;
    texts.push(
      `By ${holder}. The package has no licence file; its terms are at https://spdx.org/licenses/${license}.html`,
    );
  }
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** Bundling leaves the libraries' licence files behind, and their terms say that they go with the code. */
export function writeLicences(metafile: Metafile, path: string): void {
  const notices = [...new Set(bundledLibraries(metafile).map(noticeOf))].sort();
  const heading = "The bundle in this folder holds code from these libraries.";
  writeFileSync(path, `${[heading, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
