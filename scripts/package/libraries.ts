import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

export interface Library {
  folder: string;
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** Every library that has code in the bundle. */
export function bundledLibraries({ outputs }: Metafile): Library[] {
  const folders = Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []);
  return [...new Set(folders)].map((folder) => ({
    ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")),
    folder,
  }));
}

/**
 * The bundled libraries that a scan of an install would miss, as `name@version`. A range is not enough: it lets npm
 * install a mended release, which the scan then reports on in place of the one in the bundle.
 */
export function hiddenFromScanners(libraries: Library[], dependencies: Record<string, string>): string[] {
  return libraries
    .filter(({ name, version }) => dependencies[name] !== version)
    .map(({ name, version }) => `${name}@${version}`);
}
