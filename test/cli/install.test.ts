import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { connectClient, environmentFor, scratchDir, simulate } from "../support/harness.ts";

const NAME = "equinix-fabric";
const SERVER_URL = "https://mcp.example.com/fabric";
const APPLICATION_DATA = process.platform === "darwin" ? "Library/Application Support" : ".config";
const HOSTS = [
  ["claude-code", ".claude.json", ".mcp.json", "mcpServers", { type: "http", url: SERVER_URL }],
  ["claude-desktop", `${APPLICATION_DATA}/Claude/claude_desktop_config.json`, undefined, "mcpServers", undefined],
  ["cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers", { url: SERVER_URL }],
  [
    "vscode",
    `${APPLICATION_DATA}/Code/User/mcp.json`,
    ".vscode/mcp.json",
    "servers",
    { type: "http", url: SERVER_URL },
  ],
  ["codex", ".codex/config.toml", ".codex/config.toml", "mcp_servers", { url: SERVER_URL, tool_timeout_sec: 360 }],
  [
    "gemini",
    ".gemini/settings.json",
    ".gemini/settings.json",
    "mcpServers",
    { httpUrl: SERVER_URL, oauth: { enabled: true, allowPrivateNetwork: true } },
  ],
  ["opencode", ".config/opencode/opencode.json", "opencode.json", "mcp", { type: "remote", url: SERVER_URL }],
] as const;
const CURSOR = ".cursor/mcp.json";
const CODEX = ".codex/config.toml";

const textOf = (path: string) => fs.readFileSync(path, "utf8");
function documentOf(path: string): any {
  const text = textOf(path).replace(/^\ufeff/, "");
  return path.endsWith(".toml") ? parseToml(text, { integersAsBigInt: "asNeeded" }) : parseJsonc(text);
}

/** A home folder, with one config file in it if `content` is given. */
function machine(file = CURSOR, content?: string | Buffer) {
  const home = scratchDir();
  const path = join(home, file);
  if (content !== undefined) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
  }
  const install = (args: string[], env = {}, cwd?: string) => runCli(["install", ...args], { HOME: home, ...env }, cwd);
  return { home, path, install };
}

function start(entry: any) {
  const [command, ...args] = [entry.command, entry.args ?? []].flat();
  return connectClient(
    new StdioClientTransport({ command, args, env: entry.env ?? entry.environment, stderr: "ignore" }),
  );
}

describe.each(HOSTS)("%s", (host, userFile, projectFile, section, remoteEntry) => {
  test("gets an entry that lists the metros, with the secret in an env file only", async () => {
    const simulator = await simulate();
    const { path, install } = machine(userFile);
    const { status, stdout } = await install([host], environmentFor(simulator));
    expect(status).toBe(0);
    expect(textOf(path) + stdout).not.toMatch(/NOT-A-REAL-SECRET|npx/);

    const entry = documentOf(path)[section][NAME];
    const envFile = (entry.args ?? entry.command).at(-1);
    expect(fs.statSync(envFile).mode & 0o777).toBe(0o600);
    expect(textOf(envFile)).toContain(`EQUINIX_API_ENDPOINT=${simulator.url}`);
    const metros = await (await start(entry)).call("fabric_search", { resource: "metros" });
    expect(metros.rows.flat()).toContain("DC");
  });

  if (!projectFile) return;
  test("gets a remote entry in a project", async () => {
    const project = scratchDir();
    await machine().install([host, "--scope", "project", "--url", "https://mcp.example.com/"], {}, project);
    expect(documentOf(join(project, projectFile!))).toEqual({ [section]: { [NAME]: remoteEntry } });
  });
});

test("Claude Desktop's file gets no URL, which it could not read", async () => {
  const { home, install } = machine();
  expect((await install(["claude-desktop", "--url", SERVER_URL])).stdout).toMatch(/Connectors.*mcp\.example\.com/s);
  expect(fs.readdirSync(home)).toEqual([]);
});

test("--demo needs no credentials and copies none", async () => {
  const { home, path, install } = machine();
  await install(["cursor", "--demo"], { EQUINIX_API_TOKEN: "hunter2" });
  expect(fs.readdirSync(home)).toEqual([".cursor"]);
  const entry = documentOf(path).mcpServers[NAME];
  expect(entry.args).toContain("--demo");
  expect((await (await start(entry)).call("fabric_search", { resource: "ports" })).total).toBeGreaterThan(0);
});

test("the shell's proxy is copied, and a misspelt guard rail there is refused", async () => {
  const { install } = machine();
  const misspelt = await install(["cursor"], { EQUINIX_MCP_PROJECT: "1" });
  expect(misspelt).toMatchObject({ status: 2, stderr: expect.stringContaining("EQUINIX_MCP_PROJECTS?") });
  const { stdout } = await install(["cursor"], { HTTPS_PROXY: "http://127.0.0.1:3128" });
  expect(textOf(/Made (.*?),/.exec(stdout)![1]!)).toContain("HTTPS_PROXY=http://127.0.0.1:3128");
});

test("--print shows the entry alone and writes nothing", async () => {
  const { home, path, install } = machine(CURSOR, '{"mcpServers":{"other":{"env":{"KEY":"hunter2"}}}}');
  const { stdout } = await install(["cursor", "--print"]);
  expect(Object.keys(JSON.parse(stdout).mcpServers)).toEqual([NAME]);
  expect(textOf(path)).not.toContain(NAME);
  expect(fs.readdirSync(home)).toEqual([".cursor"]);
});

test.each([
  [
    "cursor",
    CURSOR,
    '\ufeff// mine\r\n{\r\n\t"mcpServers": {\r\n\t\t"other": { "url": "x" }, // keep\r\n\t},\r\n\t"n": 1.0,\r\n}\r\n',
  ],
  ["cursor", CURSOR, '{\n    "theme": "São Paulo" /* keep */\n}'],
  ["cursor", CURSOR, "// nothing yet"],
  ["cursor", CURSOR, ""],
  ["opencode", ".config/opencode/opencode.jsonc", '{\n  // keep\n  "model": "x",\n}\n'],
  [
    "codex",
    CODEX,
    '\ufeffmodel = "x" # keep\r\n\r\n# other\r\n[mcp_servers.other]\r\ncommand = "a"\r\nbig = 9007199254740993\r\n[tui]\r\nf = 1.0',
  ],
  ["codex", CODEX, 'mcp_servers.other.command = "a"\nsince = 2026-01-01\n'],
])("%s keeps every line of %s: %j", async (host, file, content) => {
  const { path, install } = machine(file, content);
  const before = documentOf(path) ?? {};
  const { stdout } = await install([host, "--demo"]);
  const after = textOf(path);
  expect(after.split("\n")).toEqual(expect.arrayContaining(content.split("\n").slice(0, -1)));
  expect(after).toContain(content.split("\n").at(-1));
  if (content.includes("\r\n")) expect(after).not.toMatch(/[^\r]\n/);
  expect(documentOf(path)).toMatchObject(before);
  expect(after).toContain("--demo");
  expect(textOf(/as it was is at (.*)\./.exec(stdout)![1]!)).toBe(content);

  expect((await install([host, "--demo"])).stdout).toContain("already up to date");
  expect(textOf(path)).toBe(after);
});

test("servers in an inline TOML table are kept", async () => {
  const { path, install } = machine(CODEX, 'mcp_servers = { other = { command = "a" } } # keep\n');
  await install(["codex", "--demo"]);
  expect(Object.keys(documentOf(path).mcp_servers)).toEqual(["other", NAME]);
  expect(textOf(path)).toContain("# keep");
});

test("an update keeps a guard rail that was added by hand, and a move to a URL drops what only a command takes", async () => {
  const table = `[mcp_servers.${NAME}`;
  const { path, install } = machine(
    CODEX,
    `${table}]\n# mine\ncommand = "old"\ntool_timeout_sec = 9\n${table}.env]\nEQUINIX_MCP_PROJECTS = "1"\n\n[tui]\na = 1 # keep\n`,
  );
  await install(["codex", "--demo"]);
  const kept = { command: process.execPath, tool_timeout_sec: 9, env: { EQUINIX_MCP_PROJECTS: "1" } };
  expect(documentOf(path).mcp_servers[NAME]).toMatchObject(kept);
  expect(textOf(path)).toContain("# mine");
  await install(["codex", "--url", SERVER_URL]);
  expect(documentOf(path)).toEqual({
    mcp_servers: { [NAME]: { url: SERVER_URL, tool_timeout_sec: 360 } },
    tui: { a: 1 },
  });
  expect(textOf(path)).toContain("# keep");
});

test("headers for one URL do not go to another", async () => {
  const entry = { url: "https://old.example.com/fabric", headers: { key: "hunter2" } };
  const { path, install } = machine(CURSOR, JSON.stringify({ mcpServers: { [NAME]: entry } }));
  await install(["cursor", "--url", SERVER_URL]);
  expect(documentOf(path).mcpServers[NAME]).toEqual({ url: SERVER_URL });
});

test("a host without forms approves in the browser, unless the env file decides", async () => {
  const { home, path, install } = machine(".gemini/settings.json");
  fs.writeFileSync(join(home, "mine.env"), "EQUINIX_MCP_APPROVAL=form-or-browser");
  await install(["gemini", "--env-file", "mine.env"], {}, home);
  expect(documentOf(path).mcpServers[NAME].env).toBeUndefined();
  expect(documentOf(path).mcpServers[NAME].args).toContain(join(fs.realpathSync(home), "mine.env"));
  await install(["gemini", "--demo"]);
  expect(documentOf(path).mcpServers[NAME].env).toEqual({ EQUINIX_MCP_APPROVAL: "browser" });
});

test.each<[string, string, string | Buffer, string]>([
  ["cursor", CURSOR, '{\n  "key": "hunter2"\n  "b": 1\n}', "line 3: comma expected"],
  ["cursor", CURSOR, "[]", "does not hold an object"],
  ["cursor", CURSOR, '{"mcpServers": []}', "mcpServers is not an object"],
  ["cursor", CURSOR, '{"mcpServers": {}, "mcpServers": {"a": {}}}', "twice"],
  ["cursor", CURSOR, Buffer.from('{"a": "São"}', "latin1"), "not UTF-8"],
  ["cursor", CURSOR, Buffer.from("{}", "utf16le"), "not UTF-8"],
  ["codex", CODEX, 'a = 1\nkey = "hunter2\n', "line 2"],
])("%s leaves a file that it cannot read as it is: %#", async (host, file, content, problem) => {
  const { home, path, install } = machine(file, content);
  const { status, stderr } = await install([host]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(problem)]);
  expect(stderr).not.toContain("hunter2");
  expect(fs.readFileSync(path)).toEqual(Buffer.from(content));
  expect(fs.readdirSync(home)).toEqual([dirname(file)]);
});

test("a symbolic link stays one, and its file keeps its mode", async () => {
  const { home, path: real, install } = machine("dotfiles/claude.json", "{}");
  const link = join(home, ".claude.json");
  fs.chmodSync(real, 0o640);
  fs.symlinkSync(real, link);
  await install(["claude-code", "--demo"]);
  expect(fs.readlinkSync(link)).toBe(real);
  expect(fs.statSync(real).mode & 0o777).toBe(0o640);
  expect(textOf(real)).toContain(NAME);

  fs.rmSync(real);
  expect((await install(["claude-code", "--demo"])).stderr).toContain("link to a file that does not exist");
  expect(fs.readlinkSync(link)).toBe(real);
});

test.each([
  [[], "Name a client"],
  [["curser"], "Did you mean cursor?"],
  [["cursor", "--scope", "global"], "user or project"],
  [["claude-desktop", "--scope", "project"], "no project scope"],
  [["cursor", "--url", "http://mcp.example.com/fabric"], "https"],
  [["cursor", "--url", "https://a:b@mcp.example.com/fabric"], "no password"],
  [["cursor", "--url", SERVER_URL, "--demo"], "cannot go with"],
  [["cursor", "--toolsets", "mutat"], "Did you mean mutate?"],
  [["cursor", "--env-file", "absent.env"], "Cannot read the env file"],
])("install %j is refused", async (args, problem) => {
  const { home, install } = machine();
  expect(await install(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(problem) });
  expect(fs.readdirSync(home)).toEqual([]);
});

test.each([
  [{ enabled: true, clientId: "mine" }, true],
  [{ enabled: true, allowPrivateNetwork: false }, false],
])("Gemini CLI's earlier %o is kept, and allows an intranet server unless it says no", async (oauth, allowed) => {
  const earlier = { mcpServers: { [NAME]: { httpUrl: SERVER_URL, oauth } } };
  const { path, install } = machine(".gemini/settings.json", JSON.stringify(earlier));
  expect((await install(["gemini", "--url", SERVER_URL])).status).toBe(0);
  expect(documentOf(path).mcpServers[NAME].oauth).toEqual({ ...oauth, allowPrivateNetwork: allowed });
});
