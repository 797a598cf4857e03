import { readFile } from "node:fs/promises";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";
import { browserCode } from "../src/view/browser-code.ts";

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

/**
 * Hono renders JSX inside an `AsyncLocalStorage` if it finds one, which before Node 24 makes every later promise of the
 * process dearer. Only asynchronous components need it, and our pages have none. Hono has no setting for this.
 */
const synchronousPages: Plugin = {
  name: "synchronous-pages",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]hono[\\/]dist[\\/]jsx[\\/]context\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace("let alsProbed = false;", "let alsProbed = true;"),
    }));
  },
};

/** Replaces the bundling of the estate view's page with its result, and adds what went into that to `outputs`. */
const prebuiltView = (outputs: Metafile["outputs"]): Plugin => ({
  name: "prebuilt-view",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]view[\\/]browser-code\.ts$/ }, async () => {
      const code: Record<string, unknown> = {};
      for (const entry of ["file", "app"] as const) {
        const { metafile, ...texts } = await browserCode(entry);
        Object.assign(outputs, metafile.outputs);
        code[entry] = texts;
      }
      return { contents: `const CODE = ${JSON.stringify(code)}; export const browserCode = (entry) => CODE[entry];` };
    });
  },
});

/** Its `metafile` covers the code that runs in a browser too, since that ships in the same files. */
export async function bundle(entry: string, outdir: string, { plugins = [], ...options }: BuildOptions = {}) {
  const inBrowser: Metafile["outputs"] = {};
  const result = await build({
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
    plugins: [smallerValidator, synchronousPages, prebuiltView(inBrowser), ...plugins],
    logLevel: "warning",
    ...options,
    metafile: true,
  });
  Object.assign(result.metafile.outputs, inBrowser);
  return result;
}
