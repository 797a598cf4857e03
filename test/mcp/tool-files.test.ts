import { execFile } from "node:child_process";
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { environmentFor, scratchDir, simulate } from "../support/harness.ts";

const HELLO = `
  import * as z from "zod";
  import { CORE_ACCESS, defineTool } from "../tool.ts";
  export const tools = [defineTool({
    name: "a_hello", title: "Hello", description: "Greets.", effect: "read", access: CORE_ACCESS,
    input: z.strictObject({}), run: async () => ({ said: "hello" }),
  })];`;
const GOODBYE = `
  export default { name: "a_goodbye", title: "Goodbye", description: "Parts.", input: {}, run: async () => ({ said: "goodbye" }) };`;

/** Builds a copy of the project that has these further files. */
async function buildWith(files: Record<string, string>): Promise<string> {
  const cwd = scratchDir();
  for (const path of ["src", "scripts", "package.json", "package-lock.json", "tsconfig.json"])
    cpSync(path, join(cwd, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
  await promisify(execFile)(process.execPath, [resolve("node_modules/tsx/dist/cli.mjs"), "scripts/build.ts"], { cwd });
  return join(cwd, "dist");
}

test("a new tool is one file, listed after the core tools, and its call loads no other tool", async () => {
  const dist = await buildWith({ "src/mcp/tools/a-hello.ts": HELLO, "src/insight/tools/a-goodbye.ts": GOODBYE });
  const others = readdirSync(join(dist, "chunks")).filter((name) => /^(check-health|probe|describe)-.*js$/.test(name));
  expect(others.length).toBeGreaterThanOrEqual(3);
  for (const name of others) writeFileSync(join(dist, "chunks", name), 'throw new Error("loaded");');

  const simulator = await simulate({ connections: 0 });
  const client = new Client({ name: "test", version: "1" });
  const env = environmentFor(simulator);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [join(dist, "main.js")], env, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names.slice(0, 4)).toEqual(["fabric_search", "fabric_get", "fabric_describe", "fabric_read"]);
  const call = async (name: string) => (await client.callTool({ name, arguments: {} })).structuredContent;
  expect(await call("a_hello")).toMatchObject({ said: "hello" });
  expect(await call("a_goodbye")).toMatchObject({ said: "goodbye" });
  expect(await call("fabric_check_health")).toMatchObject({ error: "internal_error" });
});

test.each([
  ["exports no tool", "export const helper = 1;"],
  ["both declare fabric_get", HELLO.replace("a_hello", "fabric_get")],
])("the build stops and says so: %s", async (message, text) => {
  await expect(buildWith({ "src/mcp/tools/extra.ts": text })).rejects.toThrow(message);
});
