import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { toolArguments } from "../../src/cli/call/arguments.ts";
import { operationOf } from "../../src/fabric/catalogue.ts";
import { isExportable } from "../../src/mcp/exportable-tools.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { exporter, rename } from "../export/support.ts";
import { runCli } from "../support/cli.ts";
import { BUNDLE, EVERY_TOOLSET, environmentFor, scratchDir, simulate } from "../support/harness.ts";

const call = (simulator: any, words: string, env?: Record<string, string>) =>
  runCli(["call", ...words.split(" ")], environmentFor(simulator, { env }));

const start = (simulator: any, words: string, stdout: any = "pipe") =>
  spawn(process.execPath, ["--", BUNDLE, "call", ...words.split(" ")], {
    env: { HOME: scratchDir(), ...environmentFor(simulator) },
    stdio: ["pipe", stdout, "pipe"],
  });

test("it prints what fabric_export writes, and nothing else on standard output", async () => {
  const simulator = await simulate({ connections: 150 });
  const server = await exporter(simulator);
  const asked = { resource: "connections", where: { bandwidth_mbps: { gte: 200 } } };
  const file = await server.exported({ tool: "fabric_search", arguments: asked }, "csv");
  expect(file.result.rows).toBeGreaterThan(50);
  expect(await call(simulator, `fabric_search ${JSON.stringify(asked)} --format csv`)).toEqual({
    status: 0,
    stdout: file.text,
    stderr: expect.stringContaining("dead_hidden"),
  });
});

test("a table lines up, and no name drives the terminal in any format", async () => {
  const simulator = await simulate();
  rename(simulator, ["odd 東京", "odd \u001b]0;title\u0007\u009b2J\r\u202e"]);
  const asked = "fabric_search resource=connections name=odd fields=name,bandwidth_mbps sort=name";
  const [table, ...others] = await Promise.all([
    call(simulator, asked),
    call(simulator, `${asked} --format csv`),
    call(simulator, `${asked} --format json`),
    call(simulator, "fabric_read operation=searchConnections"),
    call(simulator, "fabric_get resource=connections id=odd"),
  ]);
  for (const { stdout, stderr } of [table!, ...others]) {
    expect(stdout + stderr).toContain("\\u001b]0;title");
    expect((stdout + stderr).replace(/\r?\n/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  const [header, ...rows] = table!.stdout.replace("東京", "1234").split("\n").slice(0, 3);
  expect(rows.map((row) => row.search(/\d+$/))).toEqual(Array(2).fill(header!.indexOf("BANDWIDTH_MBPS")));
});

describe("the exit status", () => {
  test("is 1 only for a finding that is bad enough", async () => {
    const simulator = await simulate();
    const runs = await Promise.all([
      call(simulator, "fabric_check_health"),
      call(simulator, "fabric_check_health --fail-on critical"),
      call(simulator, "fabric_check_health resource=voice-carrier --fail-on critical"),
      call(simulator, "fabric_check_health resource=voice-carrier --fail-on warning --format csv"),
      call(simulator, "fabric_get_latency --fail-on warning"),
    ]);
    expect(runs.map(({ status }) => status)).toEqual([0, 1, 0, 1, 1]);
    expect(runs[1]!.stdout).toMatch(/^critical +bgp_down .* staging-azure-sec /m);
  });

  test("is 3 for an answer that is not whole, and 4 for none", async () => {
    const simulator = await simulate();
    for (const operation of ["getConnectionRoutingProtocols", "searchPorts", "getPorts"])
      simulator.inject({ operation, times: 1000, status: 403 });
    const [partial, failed] = await Promise.all([
      call(simulator, "fabric_check_health --fail-on critical --format csv --quiet"),
      call(simulator, "fabric_search resource=ports --format json"),
    ]);
    expect(partial).toMatchObject({ status: 3, stderr: expect.stringMatching(/not whole.\nCould not read/) });
    expect(failed).toMatchObject({ status: 4, stdout: "" });
  });

  test.each([
    ["fabric_serch", /fabric_search/],
    ["fabric_search resource=port", /Did you mean/],
    ["fabric_search {resource:ports}", /no double quotes/],
    ["fabric_search resource=ports --format xml", /table, csv, json/],
    ["fabric_search resource=ports --fail-on warning", /needs an answer with findings/],
    ["fabric_check_health --fail-on $LEVEL", /did not fill in/],
  ])("is 2 for %s", async (words, message) => {
    expect(await call(await simulate({ connections: 0 }), words)).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("is 141 when nothing reads the output", async () => {
    const child = start(await simulate(), "fabric_search resource=ports --quiet");
    child.stdout!.destroy();
    expect(await Promise.all([text(child.stderr!), once(child, "exit")])).toEqual(["", [141, null]]);
  });

  test.skipIf(!existsSync("/dev/full"))("is 4 when the disk is full", async () => {
    const full = openSync("/dev/full", "w");
    const child = start(await simulate(), "fabric_search resource=ports", full);
    closeSync(full);
    const [stderr, [status]] = await Promise.all([text(child.stderr!), once(child, "exit")]);
    expect([status, stderr]).toEqual([4, expect.stringContaining("ENOSPC")]);
  });
});

test("no write or probe can be reached, whatever the toolsets say", async () => {
  const runnable = LISTING.filter(isExportable).map(({ definition }) => definition);
  expect(runnable.filter(({ annotations }) => !annotations?.readOnlyHint)).toEqual([]);
  const simulator = await simulate();
  const env = { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET, EQUINIX_MCP_ALLOW_UNCONFIRMED_MUTATIONS: "true" };
  const router = simulator.ids.router;
  const runs = await Promise.all(
    [
      'fabric_propose_change {"change_type":"network_create","spec":{"name":"a"}}',
      "fabric_confirm_change confirm_token=a",
      `update_router router_uuid=${router}`,
      `refresh_routes router_uuid=${router}`,
      `fabric_export {"tool":"refresh_routes","arguments":{"router_uuid":"${router}"}}`,
      `fabric_read {"operation":"createCloudRouterAction","arguments":{"routerId":"${router}"}}`,
    ].map((words) => call(simulator, words, env)),
  );
  for (const { status, stderr } of runs) expect([status, stderr]).toEqual([2, expect.stringMatching(/read/)]);
  expect((await call(simulator, "fabric_check_health", env)).status).toBe(0);
  const sent = simulator.requests.filter(({ operation }: any) => operation !== "token");
  expect(new Set(sent.map(({ operation }: any) => operationOf(operation).kind))).toEqual(new Set(["read"]));
});

test("progress goes to standard error, arguments can come from standard input, and a limit holds", async () => {
  const simulator = await simulate();
  let release = () => {};
  simulator.inject({ operation: "getMetros", gate: new Promise<void>((resolve) => (release = resolve)) });
  const child = start(simulator, "list_metros - --format json");
  child.stdin!.end('{"limit": 3}');
  expect(String((await once(child.stderr!, "data"))[0])).toMatch(/^Reading Fabric: 0 of about 1\n/);
  release();
  expect(JSON.parse(await text(child.stdout!)).data).toHaveLength(3);
});

test("help and --demo need no account", async () => {
  const env = { EQUINIX_API_ENDPOINT: (await simulate({ connections: 0 })).url };
  const run = (words: string) => runCli(["call", ...words.split(" ")], env);
  const [all, one, demo, bare] = await Promise.all(
    ["--help", "fabric_find_vlan --help", "fabric_find_vlan ports=dc-port-1 --demo", "fabric_check_health"].map(run),
  );
  expect(all!.stdout).toMatch(/fabric_check_health.*list_metros/s);
  expect(all!.stdout).not.toMatch(/fabric_(propose|confirm)_change|refresh_routes/);
  expect(one!.stdout).toContain("ports (required): list of string\n      Names or UUIDs");
  expect(demo).toMatchObject({ status: 0, stdout: expect.stringMatching(/^tag: \d+.*simulated: true/s) });
  expect(bare).toMatchObject({ status: 2, stderr: expect.stringContaining("credentials are missing") });
});

test.each([
  [["{resource:ports}"], /no double quotes/],
  [["'{resource:ports}'"], /cmd\.exe\.\n/],
  [['{\\"resource\\":\\"ports\\"}'], /backslashes/],
  [["{'resource':'ports'}"], /not single ones/],
  [["{“resource”:“ports”}"], /curly/],
  [["resource:ports", "metro:DC"], /2 pieces/],
  [["{resource:", "ports}"], /2 pieces/],
  [[""], /empty/],
  [["[1]"], /one JSON object/],
  [["where={status:DOWN}"], /where.*\n.*no double quotes/],
  [["metro="], /no value/],
  [["metro=DC", "metro=SV"], /twice/],
])("the arguments %j get a message that names what happened", async (words, message) => {
  await expect(toolArguments(words)).rejects.toThrow(message);
});
