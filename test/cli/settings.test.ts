import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/env-file.ts";
import { parseFlags, SETTING_FLAGS } from "../../src/cli/invocation.ts";
import { SETTING_NAMES } from "../../src/server/settings/declarations.ts";
import { parseSettings } from "../../src/server/settings/settings.ts";
import { runCli } from "../support/cli.ts";
import { environmentFor, scratchDir, simulate, spawnServer } from "../support/harness.ts";

function saved(variables: Record<string, string>, path = join(scratchDir(), "settings.env")): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    Object.entries(variables)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  );
  return path;
}

describe.each([
  ["the environment", (variables: any) => parseSettings(variables)],
  ["the env file", (variables: any) => parseSettings(readEnvFile(saved(variables)))],
])("from %s", (_, read) => {
  test.each([
    [{ EQUINIX_API_CLIENTSECRET: ' "a b" ' }, { clientSecret: "a b" }],
    [{ EQUINIX_MCP_MAX_MONTHLY_COST: "'20 usd'" }, { maxMonthlyCost: { amount: "20", currency: "USD" } }],
    [{ EQUINIX_MCP_LEVEL: '" "' }, { level: "fabricManager" }],
    [{ equinix_mcp_level: "fabricviewer" }, { level: "fabricViewer" }],
    [{ EQUINIX_MCP_DATA_DIR: "~/fabric" }, { dataDir: join(homedir(), "fabric") }],
    [{ EQUINIX_MCP_DATA_DIR: '"~"' }, { dataDir: homedir() }],
    [{ NODE_EXTRA_CA_CERTS: "~/ca.pem" }, { extraCaCerts: join(homedir(), "ca.pem") }],
    [{ Https_Proxy: "a:1" }, { httpsProxy: "a:1" }],
    [{ HTTPS_PROXY: "a:1", https_proxy: "b:1" }, { httpsProxy: "b:1" }],
    [{ HTTPS_PROXY: "a:1", https_proxy: "" }, { httpsProxy: "a:1" }],
    [
      { GOPROXY: "x", FTP_PROXY: "x" },
      { noProxy: undefined, httpProxy: undefined },
    ],
    [{ EQUINIX_API_TOKEN: `\${EQUINIX_API_TOKEN}` }, { token: undefined }],
  ])("%j is read", (variables, settings) => expect(read(variables)).toMatchObject(settings));

  test.each([
    [{ EQUINIX_SANDBX: "true" }, "Did you mean EQUINIX_SANDBOX?"],
    [{ EQUINIX_PROJECTS: "1" }, "Did you mean EQUINIX_MCP_PROJECTS?"],
    [{ EQUINIX_MCP_PROJECTS: "1", equinix_mcp_projects: "2" }, "differ; keep one"],
    [{ EQUINIX_API_CLIENTSECRET: "abc\u200b" }, "invisible character"],
    [{ EQUINIX_API_CLIENTSECRET: "“abc”" }, "quote"],
    [{ EQUINIX_MCP_DATA_DIR: "$HOME/fabric" }, "EQUINIX_MCP_DATA_DIR"],
    [{ EQUINIX_MCP_DATA_DIR: "%APPDATA%\\fabric" }, "EQUINIX_MCP_DATA_DIR"],
    [{ EQUINIX_MCP_DATA_DIR: `/data/\${USER}` }, "EQUINIX_MCP_DATA_DIR"],
  ])("%j is refused", (variables, problem) => expect(() => read(variables)).toThrow(problem));

  test.each(["$ecret123", "$2b$10$abc", "$A1b2C3", "%41%42", "%abc%", "{abc}", "pa$$WORD", "$X9K2M7Q4", `a\${B}`])(
    "the secret %s is no placeholder",
    (secret) => expect(read({ EQUINIX_API_CLIENTSECRET: secret }).clientSecret).toBe(secret),
  );
});

test.each([
  `\${X}`,
  `\${user_config.client_id}`,
  `\${env:X}`,
  `\${input:api-key}`,
  `\${X:-}`,
  `\${{ secrets.X }}`,
  `"\${X}"`,
  "{env:X}",
  "{{token}}",
  "%EQUINIX_API_TOKEN%",
  "$X",
  "$https_proxy",
  "$env:Token",
  "$(TOKEN)",
])("%s is unset in a variable or flag, and refused in a limit and in the env file", (placeholder) => {
  const limits = SETTING_NAMES.filter(
    (name) => /_(LEVEL|PROJECTS|MAX_\w+|ALLOWED_USERS)$/.test(name) && !/LOG/.test(name),
  );
  expect(limits).toHaveLength(5);
  for (const name of limits)
    expect(() => parseSettings({ [name]: placeholder })).toThrow(`${name} holds a placeholder`);
  expect(parseSettings({ EQUINIX_MCP_LEVEL: placeholder }, { EQUINIX_MCP_LEVEL: "fabricViewer" }).level).toBe(
    "fabricViewer",
  );
  const others = SETTING_NAMES.filter((name) => !limits.includes(name));
  expect(parseSettings(Object.fromEntries(others.map((name) => [name, placeholder])))).toEqual(parseSettings({}));
  expect(() => readEnvFile(saved({ EQUINIX_MCP_PROJECTS: placeholder }))).toThrow("not expanded");
  if (placeholder.startsWith('"')) return;
  const args = ["--demo", placeholder, "--toolsets", placeholder, `--env-file=${placeholder}`];
  expect({ ...parseFlags(args, SETTING_FLAGS).values }).toEqual({ demo: true });
});

test("the environment beats the file under any name, unless it is blank", () => {
  const file = { EQUINIX_API_CLIENTID: "file", EQUINIX_API_CLIENTSECRET: "file", EQUINIX_MCP_LEVEL: "fabricViewer" };
  const environment = { EQUINIX_CLIENT_ID: "shell", EQUINIX_SECRET_KEY: "shell", EQUINIX_MCP_LEVEL: " " };
  const token = { EQUINIX_API_TOKEN: "token" };
  expect(parseSettings(environment, { ...file, ...token })).toMatchObject({
    clientId: "shell",
    clientSecret: "shell",
    token: undefined,
    level: "fabricViewer",
  });
  expect(parseSettings({ ...environment, ...token }, file).token).toBe("token");
});

test("another program's similar name may stand beside ours, and a key keeps its quotes", () => {
  const secret = `"${"k".repeat(32)}"`;
  const variables = { EQUINIX_API_CLIENT_ID: "theirs", EQUINIX_API_CLIENTID: "ours", EQUINIX_MCP_SECRET: secret };
  expect(parseSettings(variables)).toMatchObject({ clientId: "ours", secret });
});

test("what a host left unfilled does not displace the env file, and the log names it", async () => {
  const [simulator, HOME] = [await simulate({ connections: 0 }), scratchDir()];
  saved(environmentFor(simulator), join(HOME, "fabric.env"));
  const env = {
    HOME,
    EQUINIX_API_TOKEN: `\${EQUINIX_API_TOKEN}`,
    EQUINIX_API_CLIENTSECRET: `\${user_config.client_secret}`,
    EQUINIX_MCP_LOG_LEVEL: "warn",
  };
  const { call, stderr } = await spawnServer(simulator, {
    env,
    args: [`--toolsets=\${T}`, "--env-file", join(HOME, "fabric.env")],
  });
  expect((await call("fabric_search", { resource: "metros" })).rows.flat()).toContain("DC");
  expect(JSON.parse(stderr()).variables.sort()).toEqual(["EQUINIX_API_CLIENTSECRET", "EQUINIX_API_TOKEN"]);
});

test("the usual env file is read only when asked for, and --env-file takes ~", async () => {
  const [simulator, HOME] = [await simulate({ connections: 0 }), scratchDir()];
  const { stdout } = await runCli(["install", "cursor"], { HOME, ...environmentFor(simulator) });
  const start = (...args: string[]) => runCli(args, { HOME, EQUINIX_API_ENDPOINT: simulator.url });
  expect(await start()).toMatchObject({ status: 2, stderr: expect.stringContaining("credentials are missing") });
  expect((await start("--default-env-file")).status).toBe(0);
  expect((await start("--env-file", /Made (.*?),/.exec(stdout)![1]!.replace(HOME, "~"))).status).toBe(0);
});

test("a crash prints its stack and none of the error's fields", async () => {
  const crash = join(scratchDir(), "crash.mjs");
  writeFileSync(crash, 'process.stdin.once("end", () => new URL("http://user:hunter2#x@proxy"));');
  const { status, stderr } = await runCli(["--demo"], { NODE_OPTIONS: `--import=${crash}` });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Invalid URL")]);
  expect(stderr).not.toContain("hunter2");
});
