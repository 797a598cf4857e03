import { rmSync } from "node:fs";
import { build, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };

/** Replaces the tool listing with its value, so that start-up loads no tool. */
const precomputedListing: Plugin = {
  name: "precomputed-listing",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]mcp[\\/]tools[\\/]listing\.ts$/ }, async () => {
      const { LISTING } = await import("../src/mcp/tools/listing.ts");
      return { contents: `export const LISTING = JSON.parse(${JSON.stringify(JSON.stringify(LISTING))});` };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  legalComments: "linked",
  // What package.json lists as a dependency is native or loads files of its own. Everything else is bundled.
  external: Object.keys(manifest.dependencies),
  // Bundled CommonJS code calls require() for Node's own modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [precomputedListing],
  logLevel: "warning",
});
