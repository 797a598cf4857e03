import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// The build replaces this module with what it gives, so the installed program needs no bundler.

/** The page's script and style, as a file or as an MCP App. `metafile` names the libraries in them. */
export async function browserCode(entry: "file" | "app") {
  const { outputFiles, metafile } = await build({
    entryPoints: [fileURLToPath(new URL(`browser/${entry}.tsx`, import.meta.url))],
    outdir: "browser",
    bundle: true,
    minify: true,
    target: "es2023",
    write: false,
    metafile: true,
    logLevel: "warning",
  });
  const textOf = (ending: string) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "";
  return { script: textOf(".js"), style: textOf(".css"), metafile };
}
