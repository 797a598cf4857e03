import { execFile } from "node:child_process";
import { BUNDLE, scratchDir } from "./harness.ts";

/** Runs the built program to its end, with an empty home and no input. */
export function runCli(args: string[], env: Record<string, string> = {}, cwd?: string) {
  const environment = { PATH: process.env.PATH, HOME: scratchDir(), ...env };
  return new Promise<{ status: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      process.execPath,
      ["--", BUNDLE, ...args],
      { env: environment, cwd },
      (error, stdout, stderr) => resolve({ status: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
    child.stdin?.end();
  });
}
