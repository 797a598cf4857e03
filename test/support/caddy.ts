import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchDir } from "./harness.ts";
import { listenOnLoopback } from "./remote-core.ts";

const CADDY = process.env.CADDY_PATH ?? "caddy";

const [, DEPLOYED] = /image: caddy:(\S+)/.exec(readFileSync(new URL("../../compose.yaml", import.meta.url), "utf8"))!;
const FOUND = /\d+\.\d+\.\d+/.exec(String(spawnSync(CADDY, ["version"]).stdout))?.[0] ?? "0";

/** Suites that need Caddy skip without the release that compose.yaml names, or a later one. */
export const HAS_CADDY = FOUND.localeCompare(DEPLOYED!, "en", { numeric: true }) >= 0;

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}

/** Caddy with the project's Caddyfile. Only the addresses differ: it listens on loopback, and so do the replicas. */
export async function startCaddy(origin: string, replicaPorts: number[]): Promise<void> {
  const home = scratchDir();
  const file = join(home, "Caddyfile");
  const deployed = readFileSync(new URL("../../Caddyfile", import.meta.url), "utf8");
  const onLoopback = deployed
    .replace(/^{$/m, "{\n\tdefault_bind 127.0.0.1")
    .replace(/replica-(\d):8080/g, (_, number) => `127.0.0.1:${replicaPorts[number - 1]}`);
  writeFileSync(file, onLoopback);
  const env = { PATH: process.env.PATH, HOME: home, EQUINIX_MCP_PUBLIC_URL: origin };
  const child = spawn(CADDY, ["run", "--config", file, "--adapter", "caddyfile"], { env });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await vi.waitFor(
    () => {
      if (!log.includes("serving initial configuration")) throw new Error(`Caddy has not started:\n${log}`);
    },
    { timeout: 30_000 },
  );
}
