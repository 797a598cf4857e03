import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} is bundled, but has no licence.`);
    const holder = author?.name ?? author ?? `the authors of ${name}`;
    texts.push(
      `By ${holder}. The package has no licence file; its terms are at https://spdx.org/licenses/${license}.html`,
    );
  }
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** Bundling leaves the libraries' licence files behind, and their terms say that they go with the code. */
export function writeLicences({ outputs }: Metafile, path: string): void {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  const heading = "The bundle in this folder holds code from these libraries.";
  writeFileSync(path, `${[heading, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
