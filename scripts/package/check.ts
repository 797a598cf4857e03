// Installs the package as a user would, from a tarball and from a git URL, and runs it. The git URL sees commits only.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { PRODUCT } from "../../src/util/product.ts";
import { signIn } from "../../test/support/remote-core.ts";
import { bundle } from "../bundle.ts";
import { bundledLibraries, hiddenFromScanners } from "./libraries.ts";
import { npm } from "./npm.ts";

const SHIPPED = [
  "LICENSE",
  "dist/LICENSES.txt",
  "docs/reference/settings.md",
  ".claude-plugin/marketplace.json",
  "plugin/.mcp.json",
];
const PRACTICE_ACCOUNT = { clientId: "simulated-admin", clientSecret: "admin-NOT-A-REAL-SECRET" };
const timeout = 600_000;

const WINDOWS = process.platform === "win32";

async function listMetros(url: string): Promise<string> {
  const { token } = await signIn(url, PRACTICE_ACCOUNT);
  const client = new Client({ name: "package-check", version: PRODUCT.version });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  const result = await client.callTool({ name: "fabric_search", arguments: { resource: "metros" } });
  await client.close();
  return JSON.stringify(result.structuredContent);
}

async function checkScannersSeeAll(installed: string): Promise<void> {
  const { metafile } = await bundle("src/cli/main.ts", "dist", { write: false });
  const libraries = bundledLibraries(metafile);
  assert(libraries.length > 0, "the bundle names no library");
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const hidden = hiddenFromScanners(libraries, dependencies).join(" ");
  assert(
    !hidden,
    `A vulnerability scan would miss bundled libraries. Run: npm install --save-prod --save-exact ${hidden}`,
  );
}

async function checkInstall(source: string, folder: string): Promise<void> {
  mkdirSync(folder);
  npm(["install", "--prefix", folder, source], folder);
  const installed = join(folder, "node_modules", PRODUCT.name);
  for (const file of SHIPPED) assert(existsSync(join(installed, file)), `${file} is missing`);
  await checkScannersSeeAll(installed);

  // Windows cannot start npm's shim without a shell.
  const [program, ...start] = WINDOWS
    ? [process.execPath, "--", join(installed, "dist", "main.js")]
    : [join(folder, "node_modules", ".bin", PRODUCT.name)];
  const env = { PATH: process.env.PATH, HOME: folder, USERPROFILE: folder, APPDATA: folder };
  const options = { cwd: folder, env, timeout };
  const tour = execFileSync(program, [...start, "demo"], { ...options, encoding: "utf8", input: "" });
  assert.match(tour, /fabric_confirm_change/);

  execFileSync(program, [...start, "install", "cursor", "--demo"], options);
  const config = readFileSync(join(folder, ".cursor", "mcp.json"), "utf8");
  assert(config.includes(join("node_modules", PRODUCT.name, "dist", "main.js")), "install points somewhere else");

  const server = spawn(program, [...start, "serve", "--demo", "--port", "0"], {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(server, "exit");
  try {
    const { value: line = "" } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    const [url] = /http:\S+/.exec(line) ?? assert.fail("serve printed no URL");
    assert.match(await listMetros(url), /"DC"/);
  } finally {
    server.kill();
  }
  assert.deepEqual(await exited, WINDOWS ? [null, "SIGTERM"] : [0, null]);
  console.log(`demo, install and serve --demo work on Node ${process.versions.node} from ${source}`);
}

const scratch = mkdtempSync(join(tmpdir(), "fabric-package-"));
try {
  npm(["pack", "--loglevel=warn", "--pack-destination", scratch]);
  await checkInstall(join(scratch, `${PRODUCT.name}-${PRODUCT.version}.tgz`), join(scratch, "from tarball"));
  const commit = execFileSync("git", ["rev-parse", "HEAD"], { encoding: "utf8" }).trim();
  await checkInstall(`git+${pathToFileURL(".")}#${commit}`, join(scratch, "from git"));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
