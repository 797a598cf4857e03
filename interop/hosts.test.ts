import { describe, expect, test } from "vitest";
import { environmentFor, simulate } from "../test/support/harness.ts";
import { startRemote, withToken } from "./support/remote.ts";
import { newUser, trustProject } from "./support/tools.ts";

const NAME = "equinix-fabric";
const CONNECTED = new RegExp(`${NAME}.* connected`, "i");

// Codex's `mcp list` does not connect, so Codex has a file of its own.
describe.each([
  ["claude-code", "claude"],
  ["gemini", "gemini"],
  ["opencode", "opencode"],
] as const)("%s", (client, program) => {
  async function listAfterInstall(args: string[], env?: Record<string, string>) {
    const user = newUser();
    trustProject(user);
    await user.succeed("server", ["install", client, ...args], env);
    return user.succeed(program, ["mcp", "list"]);
  }

  test("starts the server with credentials from the env file", async () => {
    expect(await listAfterInstall([], environmentFor(await simulate()))).toMatch(CONNECTED);
  });

  test("starts the demo from a project's file", async () => {
    expect(await listAfterInstall(["--demo", "--scope", "project"])).toMatch(CONNECTED);
  });

  test("does not report a server that exits as connected", async () => {
    const output = await listAfterInstall([], { EQUINIX_API_ENDPOINT: (await simulate()).url });
    expect(output).toContain(NAME);
    expect(output).not.toMatch(CONNECTED);
  });

  test("connects over HTTP", async () => {
    expect(await listAfterInstall(["--url", await withToken(await startRemote())])).toMatch(CONNECTED);
  });
});
