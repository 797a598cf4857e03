import { execFileSync } from "node:child_process";

/** Runs the npm that started this script. On Windows `npm` is a batch file, which only a shell can start. */
export function npm(args: string[], cwd = "."): void {
  const script = process.env.npm_execpath;
  if (!script) throw new Error("Start this script with npm run or npx.");
  execFileSync(process.execPath, [script, ...args], { cwd, timeout: 600_000, stdio: ["ignore", "ignore", "inherit"] });
}
