import { type BuildOptions, build, type Plugin } from "esbuild";

/**
 * These are native or load files of their own. Every other library is bundled, for a fast start. package.json still
 * lists each bundled library at its exact version, because that is where vulnerability scanners look.
 */
const NOT_BUNDLED = ["libsql", "oidc-provider", "open", "pg", "prom-client"];

/** The SDK picks its default validator by platform. Node's is an Ajv, which loads at start though we never use it. */
const smallerValidator: Plugin = {
  name: "smaller-validator",
  setup(bundler) {
    const namespace = "smaller-validator";
    const contents = `
      export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
      export const { process } = globalThis;`;
    bundler.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, ({ path }) => ({ path, namespace }));
    bundler.onLoad({ filter: /./, namespace }, () => ({ contents, resolveDir: "." }));
  },
};

export function bundle(entry: string, outdir: string, { plugins = [], ...options }: BuildOptions = {}) {
  return build({
    entryPoints: [entry],
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    legalComments: "linked",
    external: NOT_BUNDLED,
    // Bundled CommonJS code calls require() for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
    plugins: [smallerValidator, ...plugins],
    logLevel: "warning",
    ...options,
    metafile: true,
  });
}
