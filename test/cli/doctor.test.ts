import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { environmentFor, type ServerOptions, scratchDir, simulate } from "../support/harness.ts";
import { listenOnLoopback, serve } from "../support/remote.ts";

const doctor = (simulator: any, args: string[] = [], options: ServerOptions = {}) =>
  runCli(["doctor", ...args], environmentFor(simulator, options));
const failure = (subject: string, fix: string) => ({
  status: 1,
  stdout: expect.stringMatching(new RegExp(`FAIL +${subject}.*\\n +Fix: .*${fix}`)),
});

test("it only reads, and prints no secret", async () => {
  const simulator = await simulate();
  const { status, stdout } = await doctor(simulator);
  expect(status).toBe(0);
  expect(stdout).toMatch(/accepts them, as admin@example.com\n.*May read: connections \(38\)/);
  expect(stdout).not.toMatch(/NOT-A-REAL-SECRET|warn/);
  expect(simulator.writes()).toEqual([]);
  expect(simulator.requests.filter(({ dryRun }) => dryRun)).toEqual([]);
});

test("it checks what install set up, with no flags", async () => {
  const [simulator, HOME] = [await simulate(), scratchDir()];
  await runCli(["install", "codex"], { HOME, ...environmentFor(simulator) });
  const { stdout } = await runCli(["doctor"], {
    HOME,
    EQUINIX_API_ENDPOINT: simulator.url,
    EQUINIX_MCP_LEVEL: "fabricViewer",
  });
  expect(stdout).toMatch(/settings\.env.*overrides EQUINIX_MCP_LEVEL\n.*ok +Codex: registered.*Nothing failed/s);
});

test("an entry whose Node is gone fails", async () => {
  const HOME = scratchDir();
  mkdirSync(join(HOME, ".cursor"));
  const mcpServers = { "equinix-fabric": { command: join(HOME, "old/node") } };
  writeFileSync(join(HOME, ".cursor/mcp.json"), JSON.stringify({ mcpServers }));
  expect(await runCli(["doctor", "--demo"], { HOME })).toMatchObject(failure("Cursor: .*old/node", "install cursor"));
});

test("refused credentials are sent once", async () => {
  const simulator = await simulate();
  const result = await doctor(simulator, ["--dry-run"], { env: { EQUINIX_API_CLIENTSECRET: "hunter2" } });
  expect(result).toMatchObject(failure("Credentials", "lock"));
  expect(result.stdout).not.toContain("hunter2");
  expect(simulator.requests.map(({ operation }) => operation)).toEqual(["token"]);
});

test("a stale token, a bad setting and missing credentials each say what is wrong", async () => {
  const simulator = await simulate();
  expect(await doctor(simulator, [], { env: { EQUINIX_API_TOKEN: "stale" } })).toMatchObject(
    failure("Credentials", "renew"),
  );
  expect(simulator.requests).toHaveLength(1);
  for (const env of [{ EQUINIX_MCP_LEVEL: "root" }, { EQUINIX_API_CLIENTID: "" }]) {
    const stderr = expect.stringContaining(Object.keys(env)[0]!);
    expect(await doctor(simulator, [], { env })).toMatchObject({ status: 2, stderr });
  }
});

test("an endpoint that does not answer is told from refused credentials", async () => {
  const simulator = await simulate();
  simulator.inject({ operation: "token", reset: true });
  expect(await doctor(simulator)).toMatchObject(failure("Reachability", "HTTPS_PROXY"));
});

test("a family that the account lacks is a warning, and one that breaks is a failure", async () => {
  const simulator = await simulate();
  const lacking = await doctor(simulator, [], { account: "other" });
  expect(lacking).toMatchObject({ status: 0, stdout: expect.stringMatching(/warn +May not read: streams/) });
  simulator.inject({ operation: "searchCloudRouters", status: 400, times: 100 });
  expect(await doctor(simulator)).toMatchObject(failure("Reading routers", "report"));
});

test("--dry-run sends one dry run and no write", async () => {
  const simulator = await simulate();
  const { status, stdout } = await doctor(simulator, ["--dry-run"], {
    env: { EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" },
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/ok +Dry run.*\nok +After the dry run.*\n(ok +Price search: .* USD a month\n){2}/);
  expect(simulator.requests.filter(({ dryRun }) => dryRun).map(({ operation }) => operation)).toEqual([
    "createNetwork",
  ]);
  expect(simulator.writes()).toEqual([]);
});

test("--dry-run reports a dry run that may have created, and a price search that gives nothing", async () => {
  const simulator = await simulate();
  simulator.inject({ operation: "createNetwork", status: 200, body: { uuid: "11111111-1111-1111-1111-111111111111" } });
  simulator.inject({ operation: "searchPrices", status: 200, body: { data: [] } });
  const result = await doctor(simulator, ["--dry-run"]);
  expect(result).toMatchObject(failure("Dry run: .*for real", "empty network doctor-"));
  expect(result).toMatchObject(failure("Price search", "RATE_CARD"));
});

test("--dry-run keeps to the level", async () => {
  const simulator = await simulate();
  const result = await doctor(simulator, ["--dry-run"], { env: { EQUINIX_MCP_LEVEL: "fabricViewer" } });
  expect(result).toMatchObject(failure("Dry run", "EQUINIX_MCP_LEVEL"));
  expect(simulator.requests.filter(({ dryRun }) => dryRun)).toEqual([]);
});

test("--url follows the discovery, and names a wrong path or public URL", async () => {
  const simulator = await simulate();
  const { url, port } = await serve(simulator);
  const check = (address: string) => runCli(["doctor", "--url", address]);
  expect(await check(url)).toMatchObject({ status: 0, stdout: expect.stringContaining("dynamic registration") });
  expect(await check(`http://127.0.0.1:${port}/mcp`)).toMatchObject(failure("Endpoint", "Check the URL"));
  const moved = await serve(simulator, { EQUINIX_MCP_PUBLIC_URL: new URL(url).origin });
  expect(await check(`http://127.0.0.1:${moved.port}`)).toMatchObject(failure("Endpoint", "EQUINIX_MCP_PUBLIC_URL"));
});

test("--url finds a proxy that does not pass the metadata on", async () => {
  const proxy = createServer((request, response) => {
    const challenge = `Bearer resource_metadata="http://${request.headers.host}/.well-known/oauth-protected-resource"`;
    response.writeHead(request.url === "/fabric" ? 401 : 404, { "www-authenticate": challenge }).end();
  });
  onTestFinished(() => void proxy.close());
  const result = await runCli(["doctor", "--url", `http://127.0.0.1:${await listenOnLoopback(proxy)}`]);
  expect(result).toMatchObject(failure("Resource metadata", "well-known"));
});

test("--url says why a server does not answer", async () => {
  const dropping = createServer((request) => request.socket.destroy());
  onTestFinished(() => void dropping.close());
  const result = await runCli(["doctor", "--url", `http://127.0.0.1:${await listenOnLoopback(dropping)}`]);
  expect(result).toMatchObject(failure("Reachability: .*(UND_ERR_SOCKET|ECONNRESET)", "running"));
});
