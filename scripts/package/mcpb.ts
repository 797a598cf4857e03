// Packs the built server as a Claude Desktop bundle, with the SQLite binary of every platform that it names.
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import interop from "../../interop/package.json" with { type: "json" };
import { MCPB_FILE, mcpbManifest } from "./manifests.ts";
import { npm } from "./npm.ts";

const TARGETS = [
  { os: "darwin", cpu: "arm64" },
  { os: "darwin", cpu: "x64" },
  { os: "win32", cpu: "x64" },
  { os: "linux", cpu: "arm64" },
  { os: "linux", cpu: "x64" },
];
const PACKER = `@anthropic-ai/mcpb@${interop.devDependencies["@anthropic-ai/mcpb"]}`;

const output = resolve(process.argv[2] ?? MCPB_FILE);
const scratch = mkdtempSync(join(tmpdir(), "fabric-mcpb-"));
const [installs, bundle] = [join(scratch, "installs"), join(scratch, "bundle")];

try {
  for (const file of ["package.json", "package-lock.json"]) cpSync(file, join(installs, file));
  for (const file of ["package.json", "LICENSE", "dist"]) cpSync(file, join(bundle, file), { recursive: true });
  for (const { os, cpu } of TARGETS) {
    npm(
      ["ci", "--omit=dev", "--ignore-scripts", "--no-bin-links", `--os=${os}`, `--cpu=${cpu}`, "--libc=glibc"],
      installs,
    );
    const binaries = join(installs, "node_modules", "@libsql");
    if (!readdirSync(binaries).some((name) => name.startsWith(`${os}-${cpu}`)))
      throw new Error(`npm installed no SQLite binary for ${os} on ${cpu}.`);
    cpSync(join(installs, "node_modules"), join(bundle, "node_modules"), {
      recursive: true,
      filter: (path) => !path.endsWith("-musl"),
    });
  }
  const platforms = [...new Set(TARGETS.map(({ os }) => os))];
  writeFileSync(join(bundle, "manifest.json"), JSON.stringify(mcpbManifest(platforms), null, 2));
  npm(["exec", "--yes", "--", PACKER, "pack", bundle, output], installs);
  console.log(`Wrote ${output}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
