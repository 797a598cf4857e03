import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { BUNDLE, scratchDir } from "../support/harness.ts";

test.each(["demo", "doctor --demo", "simulate"])("%s ends quietly when nothing reads its output", async (command) => {
  const child = spawn(process.execPath, ["--", BUNDLE, ...command.split(" ")], { env: { HOME: scratchDir() } });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect({ stderr, status }).toEqual({ stderr: "", status: 141 });
});
