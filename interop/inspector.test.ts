import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { enabledToolsFor } from "../src/mcp/enabled-tools.ts";
import { ACTING_TOOLSETS, TOOLSETS } from "../src/policy/toolsets.ts";
import { BUNDLE, environmentFor, simulate } from "../test/support/harness.ts";
import { startRemote, withToken } from "./support/remote.ts";
import { newUser, type User } from "./support/tools.ts";

/** The exit status tells only of errors, so any line beside the result and Inspector's own notices is a finding too. */
async function lint(user: User, target: string[]): Promise<any[]> {
  const output = await user.succeed("inspector", [
    "--cli",
    ...target,
    "--method",
    "tools/list",
    "--strict",
    "--format",
    "json",
  ]);
  const lines = output.split("\n").filter((line) => line && !line.startsWith("[mcp-inspector]"));
  expect(lines.filter((line) => !line.startsWith('{"result"'))).toEqual([]);
  const { result, ...findings } = JSON.parse(lines.join(""));
  expect(findings).toEqual({});
  return result.tools;
}

// The broker's schema depends on which toolsets are on. Every other tool is the same in any company.
test.each(["default", ...ACTING_TOOLSETS, "mutate,operate,provision"])(
  "%s passes the strict lint on stdio",
  async (toolsets) => {
    const user = newUser();
    const env = environmentFor(await simulate(), { env: { EQUINIX_MCP_TOOLSETS: toolsets } });
    const config = join(user.project, "servers.json");
    writeFileSync(
      config,
      JSON.stringify({ mcpServers: { fabric: { command: process.execPath, args: [BUNDLE], env } } }),
    );
    expect((await lint(user, ["--config", config, "--server", "fabric"])).length).toBeGreaterThan(1);
  },
);

test.each(["legacy", "modern"])("every toolset passes the strict lint over HTTP, %s", async (era) => {
  const url = await withToken(await startRemote(TOOLSETS.join()));
  const tools = await lint(newUser(), [url, "--transport", "http", "--protocol-era", era]);
  expect(tools).toHaveLength(
    enabledToolsFor({ toolsets: new Set(TOOLSETS), level: "fabricManager" }).definitions.length,
  );
});
