import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { BUNDLE, environmentFor, scratchDir, simulate } from "../test/support/harness.ts";
import { newUser, type User } from "./support/tools.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

async function withPlugin(variables: Record<string, string> = {}): Promise<User> {
  const bin = scratchDir();
  symlinkSync(BUNDLE, join(bin, "equinix-fabric-mcp"));
  const user = newUser({ PATH: `${bin}:${process.env.PATH}`, ...variables });
  await user.succeed("codex", ["plugin", "marketplace", "add", ROOT]);
  await user.succeed("codex", ["plugin", "add", "equinix-fabric@equinix-fabric-mcp"]);
  return user;
}

/** Asks Codex's app-server, which needs no model, for the metros and for its skills. */
async function askCodex(user: User) {
  const { child } = user.start("codex", ["app-server"]);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function request(method: string, params: object) {
    child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (id === method) return result ?? expect.fail(JSON.stringify(error));
    }
  }
  await request("initialize", { clientInfo: { name: "interop", version: "1.0.0" } });
  const { thread } = await request("thread/start", {});
  const call = { threadId: thread.id, server: "fabric", tool: "fabric_search", arguments: { resource: "metros" } };
  const metros = (await request("mcpServer/tool/call", call)).structuredContent.rows.flat();
  return { metros, skills: JSON.stringify(await request("skills/list", {})) };
}

test("Codex starts the plugin on the settings of its shell, with the skills", async () => {
  const { metros, skills } = await askCodex(await withPlugin(environmentFor(await simulate())));
  expect(metros).toContain("DC");
  expect(skills).toContain("fabric-troubleshooting");
});

test("Codex starts the plugin on the usual env file", async () => {
  const user = await withPlugin();
  const folder = join(user.home, ".config/equinix-fabric-mcp");
  mkdirSync(folder, { recursive: true });
  const lines = Object.entries(environmentFor(await simulate())).map((pair) => pair.join("="));
  writeFileSync(join(folder, "settings.env"), lines.join("\n"));
  expect((await askCodex(user)).metros).toContain("DC");
});
