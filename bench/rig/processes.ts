import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listenOnLoopback } from "../../test/support/remote-core.ts";

const running = new Set<ChildProcess>();
const SCRATCH = mkdtempSync(join(tmpdir(), "fabric-bench-"));

process.once("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 });
});

export const scratchDir = () => mkdtempSync(join(SCRATCH, "run-"));

/** Makes sure that a child neither outlives the benchmark nor ends unnoticed. */
export function tracked<Child extends ChildProcess>(child: Child): Child {
  running.add(child);
  return child.once("exit", (status) => {
    if (running.delete(child)) throw new Error(`${child.spawnargs.slice(1, 4).join(" ")} ended early: ${status}`);
  });
}

export interface Command {
  args: string[];
  env?: Record<string, string>;
}

/** Runs Node with only the given environment, so that no real endpoint or credential can reach it. */
export function startNode({ args, env = {} }: Command) {
  return tracked(spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "ignore"] }));
}

export async function stop(child: ChildProcess): Promise<void> {
  if (!running.delete(child)) return;
  child.kill();
  await once(child, "exit");
}

export async function stopAll(): Promise<void> {
  await Promise.all([...running].map(stop));
}

/** User and system time so far, on every thread. */
export function cpuMs({ pid }: ChildProcess): number {
  const nanoseconds = (thread: string) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanoseconds(thread), 0) / 1e6;
}

export function memoryMb({ pid }: ChildProcess, which: "now" | "peak"): number {
  const field = which === "now" ? /VmRSS:\s*(\d+)/ : /VmHWM:\s*(\d+)/;
  return Number(field.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}
