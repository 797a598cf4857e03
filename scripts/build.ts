import { rmSync } from "node:fs";
import type { Plugin } from "esbuild";
import { bundle } from "./bundle.ts";
import { writeLicences } from "./package/licences.ts";

/** Replaces the search for tools with what it finds, so that start-up loads no tool and a call only its own. */
const precomputedListing: Plugin = {
  name: "precomputed-listing",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]mcp[\\/]tool-list\.ts$/ }, async () => {
      const { LISTING } = await import("../src/mcp/tool-list.ts");
      const files = [...new Set(LISTING.map(({ file }) => file))];
      return {
        contents: `
          export const LISTING = JSON.parse(${JSON.stringify(JSON.stringify(LISTING))});
          const IMPORTS = {${files.map((file) => `"${file}": () => import("../${file}")`)}};
          export const importToolFile = (file) => IMPORTS[file]();`,
      };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
const { metafile } = await bundle("src/cli/main.ts", "dist", {
  plugins: [precomputedListing],
  // For reading a profile. The code is the same with and without.
  sourcemap: process.argv.includes("--sourcemap") && "external",
});
writeLicences(metafile, "dist/LICENSES.txt");
