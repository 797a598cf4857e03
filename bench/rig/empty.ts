import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../scripts/bundle.ts";
import { once } from "../../src/util/once.ts";
import { ROOT } from "./ours.ts";
import { scratchDir, startNode } from "./processes.ts";

/** The empty SDK server, bundled as the product is. */
export const emptyServer = once(async () => {
  const folder = scratchDir();
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  await bundle(join(ROOT, "bench/rig/empty-server.ts"), folder);
  const program = join(folder, "empty-server.js");
  return {
    onStdio: { args: [program] },
    serve: (port: number) => ({ child: startNode({ args: [program, `${port}`] }), url: `http://127.0.0.1:${port}/` }),
  };
});
