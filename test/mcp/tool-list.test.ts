import { execFile } from "node:child_process";
import { appendFileSync, cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { GENERATED_FILES } from "../../scripts/generated-files.ts";
import { toolCountWarning } from "../../src/mcp/enabled-tools.ts";
import { API_FAMILIES } from "../../src/policy/toolsets.ts";
import { tokensIn } from "../query/support.ts";
import { connect, EVERY_TOOLSET, scratchDir, simulate, spawnServer } from "../support/harness.ts";

async function toolsOf(toolsets: string, level = "fabricManager") {
  const server = await connect(await simulate(), { env: { EQUINIX_MCP_TOOLSETS: toolsets, EQUINIX_MCP_LEVEL: level } });
  return (await server.client.listTools()).tools;
}

test.each([
  ["core", 1300],
  ["default", 3000],
  ["default,mutate,operate,provision", 5500],
])("listing %s costs at most %i tokens", async (toolsets, budget) => {
  expect(tokensIn({ tools: await toolsOf(toolsets) })).toBeLessThanOrEqual(budget);
});

test("every tool has a title, annotations and a small, plain schema", async () => {
  for (const { name, title, annotations, inputSchema } of await toolsOf(EVERY_TOOLSET)) {
    expect([title, annotations?.readOnlyHint, inputSchema.type], name).toEqual([
      expect.any(String),
      expect.any(Boolean),
      "object",
    ]);
    expect(JSON.stringify(inputSchema), name).not.toContain("$ref");
    expect(Buffer.byteLength(JSON.stringify(inputSchema)), name).toBeLessThan(5000);
  }
});

test("api is its families together, and holds only reads until a toolset that acts is named", async () => {
  const all = await toolsOf("api");
  const families = await Promise.all(API_FAMILIES.map((family) => toolsOf(family, "fabricViewer")));
  expect(families.every((tools) => tools.length > 0)).toBe(true);
  expect(
    families
      .flat()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(all.map(({ name }) => name).sort());
  expect(all.filter((tool) => !tool.annotations?.readOnlyHint)).toEqual([]);
});

test.each(["default,api", EVERY_TOOLSET])("with %s, stderr names the hosts that would drop tools", async (toolsets) => {
  const env = { EQUINIX_MCP_TOOLSETS: toolsets, EQUINIX_MCP_LOG_LEVEL: "warn" };
  const server = await spawnServer(await simulate(), { env });
  const count = (await server.client.listTools()).tools.length;
  await server.client.close();
  expect(server.stderr().includes(`${count} tools are switched on, so Windsurf`)).toBe(count > 100);
  expect(server.stderr().includes("VS Code")).toBe(count > 128);
});

test("the warning starts past 100 tools", () => {
  expect(toolCountWarning(100)).toBeUndefined();
  expect(toolCountWarning(101)).toMatch(/so Windsurf \(limit 100\) would drop/);
  expect(toolCountWarning(129)).toMatch(/Windsurf .* and VS Code/);
});

test("npm run generate writes its files, and --check fails once one is stale", async () => {
  const cwd = scratchDir();
  for (const file of Object.keys(GENERATED_FILES)) cpSync(file, join(cwd, file), { recursive: true });
  const tsx = resolve("node_modules/tsx/dist/cli.mjs");
  const generate = (...args: string[]) =>
    promisify(execFile)(
      process.execPath,
      [tsx, "--tsconfig", resolve("tsconfig.json"), resolve("scripts/generate.ts"), ...args],
      { cwd },
    );
  appendFileSync(join(cwd, "docs/reference/tools.md"), "Edited by hand.\n");
  await expect(generate("--check")).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining("docs/reference/tools.md is stale"),
  });
  await generate();
  await generate("--check");
  expect(readFileSync(join(cwd, "docs/reference/tools.md"), "utf8")).toContain("### `fabric_search`");
  expect(readFileSync(join(cwd, "docs/reference/settings.md"), "utf8")).toContain("`EQUINIX_MCP_PROJECTS`");
});
