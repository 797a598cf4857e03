import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { EXAMPLE, withBroker } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { ACCEPT, BUNDLE, environmentFor, scratchDir, simulate, spawnServer } from "../support/harness.ts";
import { signIn, spawnServe } from "../support/remote-core.ts";

const LOOPBACK = { EQUINIX_API_ENDPOINT: "http://127.0.0.1:9" };

test("missing credentials exit 2, and never fall back to the simulator", async () => {
  expect(await runCli([], LOOPBACK)).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("EQUINIX_API_CLIENTID and EQUINIX_API_CLIENTSECRET"),
  });
});

test.each([
  ["EQUINIX_MCP_TOOLSETS", "default,mutat", "Did you mean mutate?"],
  ["EQUINIX_MCP_TOOLSETS", "all", "unknown toolset"],
  ["EQUINIX_MCP_LEVEL", "admin", "fabricViewer"],
  ["EQUINIX_MCP_ELICIT_TIMEOUT_MS", "99", "from 100"],
  ["EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS", "maybe", "true or false"],
  ["EQUINIX_MCP_MAX_MONTHLY_COST", "2,000 USD", "2000 USD"],
  ["EQUINIX_MCP_MAX_MONTHLY_COST", "2000", "currency"],
  ["EQUINIX_MCP_PROJECTS", "Production", "not names"],
  ["EQUINIX_MCP_PROJECT", "123", "Did you mean EQUINIX_MCP_PROJECTS?"],
  ["EQUINIX_API_ENDPOINT", "http://api.example.com", "https"],
  ["EQUINIX_API_ENDPOINT", "https://api.example.com/fabric/v4", "origin alone"],
])("%s=%s is refused by name", (name, value, hint) => {
  expect(() => parseSettings({ [name]: value })).toThrow(name);
  expect(() => parseSettings({ [name]: value })).toThrow(hint);
});

test("a bad setting or command exits 2", async () => {
  const unconfirmed = { EQUINIX_MCP_APPROVAL: "browser", EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" };
  expect(await runCli(["--demo"], unconfirmed)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS"),
  });
  expect(await runCli(["jurnal"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Did you mean journal?"),
  });
  expect(await runCli(["--tools", "x"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--tools") });
  expect(await runCli(["--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("serve") });
});

test("credentials are read under the names of Equinix's own tools, and no alias switches on a write", () => {
  expect(parseSettings({ EQUINIX_CLIENT_ID: "a", EQUINIX_SECRET_KEY: "b" })).toMatchObject({
    clientId: "a",
    clientSecret: "b",
  });
  expect(parseSettings({ EQUINIX_ACCESS_KEY: "a", EQUINIX_CLIENT_SECRET: "b" })).toMatchObject({
    clientId: "a",
    clientSecret: "b",
  });
  const { toolsets } = parseSettings({ EQUINIX_MCP_TOOLSETS: "default, API" });
  expect(["probe", "mutate", "operate", "provision"].filter((name) => toolsets.has(name as any))).toEqual([]);
});

test("only JSON-RPC goes to stdout, the audit record goes to stderr, and the end of input ends the server", async () => {
  const simulator = await simulate();
  const child = spawn(process.execPath, [BUNDLE], {
    env: environmentFor(simulator, { env: { EQUINIX_MCP_LOG_LEVEL: "info" } }),
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].on("data", (chunk) => Object.assign(output, { [stream]: output[stream] + chunk }));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } },
  });
  child.stdin.write("this is not JSON\n");
  send({ id: 2, method: "tools/call", params: { name: "fabric_search", arguments: { resource: "metros" } } });
  await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain('"id":2');
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
  expect(
    output.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect(JSON.parse(output.stderr)).toMatchObject({
    tool: "fabric_search",
    outcome: "ok",
    duration_ms: expect.any(Number),
  });
  expect(output.stderr).not.toContain(simulator.accounts.admin.clientSecret);
});

test("--demo can write, labels each result, and touches no real account or store", async () => {
  const real = await simulate({ connections: 0 });
  const env = {
    EQUINIX_MCP_DATA_DIR: scratchDir(),
    TMPDIR: scratchDir(),
    EQUINIX_API_TOKEN: "real",
    EQUINIX_MCP_DATABASE_URL: "postgres://127.0.0.1:9/real",
  };
  const demo = withBroker(await spawnServer(real, { args: ["--demo"], env, onForm: () => ACCEPT }));
  expect(await demo.change(EXAMPLE)).toMatchObject({ executed: true, simulated: true });
  expect(await demo.refused("fabric_get", { resource: "ports", id: "nothing" })).toMatchObject({ simulated: true });
  expect(demo.forms[0].message.split("\n")[1]).toMatch(/^\[Simulated\] Order/);
  expect([real.requests, readdirSync(env.EQUINIX_MCP_DATA_DIR)]).toEqual([[], []]);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test("serve --demo with no data folder keeps no file, which Windows could not delete while it is open", async () => {
  const [TMPDIR, HOME] = [scratchDir(), scratchDir()];
  const server = await spawnServe({ TMPDIR, HOME }, ["--demo"]);
  onTestFinished(async () => void (await server.close()));
  await signIn(server.url, { clientId: "simulated-admin", clientSecret: "admin-NOT-A-REAL-SECRET" });
  expect([readdirSync(TMPDIR), readdirSync(HOME)]).toEqual([[], []]);
});

test("the tour plays a decline and an acceptance when there is no terminal, and says so", async () => {
  const { status, stdout } = await runCli(["demo"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /no terminal[\s\S]*Exactly what will be sent[\s\S]*declined: [\s\S]*no such connection[\s\S]*accepted: [\s\S]*[0-9a-f-]{36} +dc-port-to-aws/,
  );
  expect(stdout).toMatch(
    /hot: [\s\S]*Fix it[\s\S]*risk to the network is \w+[\s\S]*Resize ".+" from \d+ to \d+ Mbps[\s\S]*accepted: [\s\S]*Move traffic/,
  );
  expect(stdout).toMatch(/Drain 1 of 1 link[\s\S]*Impact on the network[\s\S]*accepted: 1 of 1 steps were executed/);
});

test("simulate prints an env file that points a server at it", async () => {
  const child = spawn(process.execPath, [BUNDLE, "simulate", "--connections", "123"], { env: {} });
  onTestFinished(() => void child.kill());
  const [printed] = await once(child.stdout, "data");
  const file = join(scratchDir(), "simulated.env");
  writeFileSync(file, printed);
  const blank = { url: "", accounts: { admin: { clientId: "", clientSecret: "" } } };
  const { call, client } = await spawnServer(blank, { args: ["--env-file", file, "--toolsets", "core"] });
  expect((await client.listTools()).tools).toHaveLength(5);
  expect((await call("fabric_search", { resource: "connections", status: "ALL", limit: 1 })).total).toBe(123);
});
