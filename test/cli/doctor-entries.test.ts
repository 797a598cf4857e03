import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { BUNDLE, environmentFor, scratchDir, simulate } from "../support/harness.ts";

function withCursorEntry(entry: object, folder = scratchDir()): string {
  mkdirSync(join(folder, ".cursor"));
  writeFileSync(join(folder, ".cursor/mcp.json"), JSON.stringify({ mcpServers: { "equinix-fabric": entry } }));
  return folder;
}
const ours = (env: object, ...flags: string[]) => ({ command: process.execPath, args: ["--", BUNDLE, ...flags], env });

test("the entry's own env file is checked, and not the shell's stale token", async () => {
  const [simulator, HOME] = [await simulate({ connections: 0 }), scratchDir()];
  const file = join(HOME, "mine.env");
  writeFileSync(
    file,
    Object.entries(environmentFor(simulator))
      .map((pair) => `${pair.join("=")}\n`)
      .join(""),
  );
  for (const host of ["codex", "opencode"]) await runCli(["install", host, "--env-file", file], { HOME });
  const { status, stdout } = await runCli(["doctor"], {
    HOME,
    EQUINIX_API_ENDPOINT: simulator.url,
    EQUINIX_API_TOKEN: "stale",
  });
  expect(stdout).toMatch(
    /mine\.env and Codex's entry.*Codex: its entry starts and reads.*OpenCode: its entry starts and reads/s,
  );
  expect(status).toBe(0);
});

test("an entry without credentials fails, though the shell has them", async () => {
  const [simulator, HOME] = [await simulate({ connections: 0 }), scratchDir()];
  await runCli(["install", "cursor"], { HOME, EQUINIX_API_ENDPOINT: simulator.url });
  expect(await runCli(["doctor"], { HOME, ...environmentFor(simulator) })).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/FAIL +Cursor: its entry does not work: Equinix credentials are missing/),
  });
});

test("refused credentials are sent once, however many hosts have them", async () => {
  const [simulator, HOME] = [await simulate({ connections: 0 }), scratchDir()];
  const wrong = environmentFor(simulator, { env: { EQUINIX_API_CLIENTSECRET: "hunter2" } });
  for (const host of ["cursor", "vscode"]) await runCli(["install", host], { HOME, ...wrong });
  const refusals = () =>
    simulator.requests.filter(({ operation, status }: any) => operation === "token" && status !== 200);
  expect((await runCli(["doctor"], { HOME })).status).toBe(1);
  expect(refusals()).toHaveLength(1);

  const good = join(HOME, "good.env");
  writeFileSync(
    good,
    Object.entries(environmentFor(simulator))
      .map((pair) => `${pair.join("=")}\n`)
      .join(""),
  );
  await runCli(["install", "claude-code", "--env-file", good], { HOME });
  expect((await runCli(["doctor"], { HOME })).stdout).toMatch(
    /Claude Code: its entry starts.*\nFAIL +Credentials: in Cursor/,
  );
  expect(refusals()).toHaveLength(2);
});

test("references are filled in as the host would, and the rest are reported", async () => {
  const simulator = await simulate({ connections: 0 });
  const env = { EQUINIX_API_CLIENTSECRET: `\${env:MY_SECRET}`, EQUINIX_MCP_CONCURRENCY: "%PROJECTS%" };
  const HOME = withCursorEntry(ours(environmentFor(simulator, { env })));
  expect(await runCli(["doctor"], { HOME, MY_SECRET: simulator.accounts.admin.clientSecret })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/warn +Cursor: nothing fills in EQUINIX_MCP_CONCURRENCY.*reads from Fabric/s),
  });
});

test("a project's own command is started only when asked, and a password that it prints is hidden", async () => {
  const simulator = await simulate({ connections: 0 });
  const script = 'require("fs").writeFileSync("started", ""); console.error("bad http://me:hunter2#x@proxy:1")';
  const project = withCursorEntry({ command: process.execPath, args: ["-e", script] });
  const doctor = (...args: string[]) => runCli(["doctor", ...args], environmentFor(simulator), project);
  expect((await doctor()).stdout).toMatch(/warn +Cursor: .* was not tried.*\n.*--scope project/);
  expect(existsSync(join(project, "started"))).toBe(false);
  expect((await doctor("--scope", "project")).stdout).toContain("its entry does not work: bad …@proxy:1");
});

test("a project's entry as install wrote it is started, and --demo starts no real one", async () => {
  const [simulator, HOME, project] = [await simulate({ connections: 0 }), scratchDir(), scratchDir()];
  await runCli(["install", "codex", "--scope", "project"], { HOME, ...environmentFor(simulator) }, project);
  await runCli(["install", "cursor", "--demo"], { HOME });
  expect((await runCli(["doctor", "--demo"], { HOME }, project)).stdout).toContain(
    "Cursor: its entry starts and reads from the simulator",
  );
  expect(simulator.requests).toEqual([]);
  expect((await runCli(["doctor"], { HOME }, project)).stdout).toContain(
    "Codex: its entry starts and reads from Fabric",
  );
});
