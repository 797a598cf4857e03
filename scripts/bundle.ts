import { type BuildOptions, build, type Plugin } from "esbuild";
import manifest from "../package.json" with { type: "json" };

/** Smaller stand-ins for two entry points that would load far more than is used. Any other import fails the build. */
const NARROWED: Record<string, string> = {
  // The SDK picks its default validator by platform. Node's is an Ajv, which loads at start though we never use it.
  "@modelcontextprotocol/server/_shims": `
    export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
    export const { process } = globalThis;`,
  // Its index also loads fetch, WebSocket, caches and mocks. Like it, this gives dispatchers their methods.
  undici: `
    import methods from "undici/lib/api/index.js";
    import Dispatcher from "undici/lib/dispatcher/dispatcher.js";
    Object.assign(Dispatcher.prototype, methods);
    export { default as Agent } from "undici/lib/dispatcher/agent.js";
    export { default as EnvHttpProxyAgent } from "undici/lib/dispatcher/env-http-proxy-agent.js";`,
};

const narrowedImports: Plugin = {
  name: "narrowed-imports",
  setup(bundler) {
    const namespace = "narrowed";
    bundler.onResolve({ filter: new RegExp(`^(${Object.keys(NARROWED).join("|")})$`) }, ({ path }) => ({
      path,
      namespace,
    }));
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: NARROWED[path], resolveDir: "." }));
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
    // What package.json lists as a dependency is native or loads files of its own. Everything else is bundled.
    external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
    // Bundled CommonJS code calls require() for Node's own modules.
    banner: {
      js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
    },
    plugins: [narrowedImports, ...plugins],
    logLevel: "warning",
    ...options,
    metafile: true,
  });
}
