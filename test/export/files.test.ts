import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { isExportable } from "../../src/mcp/exportable-tools.ts";
import { declarationOf } from "../../src/mcp/load-tool.ts";
import { LISTING } from "../../src/mcp/tool-list.ts";
import { TOOLSETS } from "../../src/policy/toolsets.ts";
import { READ_IDS } from "../../src/query/read/parse-arguments.ts";
import { SECRET_MARKER } from "../../src/simulator/index.ts";
import { during } from "../insight/limits.ts";
import { everyPage, exampleArguments, liveConnections, recordsOf, tokensIn, uuidsOf } from "../query/support.ts";
import { EVERY_TOOLSET, scratchDir, simulate, spawnServer } from "../support/harness.ts";
import { CONNECTIONS, csvRecords, exporter, rename } from "./support.ts";

const RAW_CONNECTIONS = { tool: "fabric_read", arguments: { operation: "searchConnections" } };

describe("the file holds the whole answer", () => {
  test("of a search, from one scan, whatever its limit", async () => {
    const simulator = await simulate({ connections: 1200 });
    const server = await exporter(simulator);
    const asked = { resource: "connections", sort: ["-bandwidth_mbps"], limit: 300 };
    const { result, operations } = await during(simulator, () =>
      server.exported({ tool: "fabric_search", arguments: asked }, "json"),
    );
    expect(operations.filter((operation) => operation !== "token")).toEqual(Array(13).fill("searchConnections"));
    const paged = (await everyPage(server, "fabric_search", asked)).flatMap(recordsOf);
    expect(JSON.parse(result.text).rows).toEqual(paged);
    expect(result.result).toMatchObject({
      rows: liveConnections(simulator).length,
      bytes: Buffer.byteLength(result.text),
      dead_hidden: 1200 - paged.length,
      notes: [expect.stringContaining("limit was not applied")],
    });
    const raw = await server.json(RAW_CONNECTIONS);
    expect(uuidsOf(raw.data)).toEqual(uuidsOf(simulator.estate.connections));
  });

  test.each([{ resource: "bgp_sessions" }, { resource: "routes" }, { resource: "ports", group_by: ["metro"] }])(
    "of %j",
    async (asked) => {
      const server = await exporter(await simulate());
      const paged = (await everyPage(server, "fabric_search", { ...asked, limit: 7 })).flatMap(recordsOf);
      expect(paged.length).toBeGreaterThan(7);
      expect((await server.json({ tool: "fabric_search", arguments: asked })).rows).toEqual(paged);
    },
  );

  test("of every read", async () => {
    const simulator = await simulate();
    const server = await exporter(simulator);
    const idsIn = (data: any) => [data].flat().map((row: any) => row?.uuid ?? row?.id ?? row?.code ?? typeof row);
    for (const operation of READ_IDS) {
      const asked = { operation, arguments: exampleArguments(simulator, operation) };
      const first = await server.call("fabric_read", asked);
      const { data } = await server.json({ tool: "fabric_read", arguments: asked });
      expect(idsIn(data).slice(0, idsIn(first.data).length), operation).toEqual(idsIn(first.data));
      if (first.total !== undefined) expect(data.length, operation).toBe(first.total);
    }
  });

  test("of an insight tool, with the lists that a model gets the start of", async () => {
    const simulator = await simulate({ connections: 200 });
    const server = await exporter(simulator);
    const asked = { group_by: "item" };
    const paged = (await everyPage(server, "fabric_estimate_cost", asked)).flatMap(({ findings }) => findings);
    expect(paged.length).toBeGreaterThan(200);
    expect((await server.json({ tool: "fabric_estimate_cost", arguments: asked })).findings).toEqual(paged);

    for (let count = 0; count < 20; count++)
      simulator.estate.add("networks", { name: `lan-${count}`, state: "ACTIVE" });
    const lately = { fresh: true, since: "1min" };
    const { on_no_stream: short } = await server.call("fabric_list_changes", lately);
    const { on_no_stream: whole } = await server.json({ tool: "fabric_list_changes", arguments: lately });
    expect(short.at(-1)).toBe(`and ${whole.length - short.length + 1} more`);
  });

  test("every tool that has pages says how it is run to its end", async () => {
    const paged = LISTING.filter((tool) => isExportable(tool) && tool.definition.inputSchema.properties?.cursor);
    expect(paged.length).toBeGreaterThan(50);
    for (const listed of paged) {
      const { name, whole } = await declarationOf(listed, { toolsets: new Set(TOOLSETS), level: "fabricViewer" });
      expect(whole, name).toBeDefined();
    }
  });
});

describe("names stay text", () => {
  const long = "x".repeat(900);
  const NAMES = [
    ["Zürich São Paulo 東京 👩‍💻", "Zürich São Paulo 東京 👩‍💻"],
    ["=1+1", "'=1+1"],
    ["+1", "'+1"],
    ["-1", "'-1"],
    ["@sum(A1)", "'@sum(A1)"],
    ["\t=1+1", "'\t=1+1"],
    ['a,"b"\nc\r\nd', 'a,"b"\nc\r\nd'],
    ["\r=1\u001b[2J\u009b\u202e", "\\u000d=1\\u001b[2J\\u009b\\u202e"],
    ["a;b", "a;b"],
    ["a;=1+1;", "a;'=1+1;"],
    ['a;"=1+1";@b', `a;"'=1+1";'@b`],
    ["\n=1+1", "\n'=1+1"],
    ["a\r\n+1;-1", "a\r\n'+1;'-1"],
    [long, long],
  ];

  test("in a CSV no cell is a formula, and JSON is exact", async () => {
    const simulator = await simulate();
    const uuids = rename(
      simulator,
      NAMES.map(([name]) => name!),
    );
    const server = await exporter(simulator);
    const namesIn = (rows: any[]) => uuids.map((uuid) => rows.find((row) => row.uuid === uuid).name);
    for (const request of [CONNECTIONS, RAW_CONNECTIONS]) {
      const { text } = await server.exported(request, "csv");
      expect(text[0]).toBe("\ufeff");
      expect(text).toContain(',"a;b",');
      // A spreadsheet that splits at semicolons takes the quotes after a comma for text, so they guard nothing.
      expect(text.split(/[;\n]/).filter((cell) => /^"*[=+@-]/.test(cell))).toEqual([]);
      expect(namesIn(csvRecords(text))).toEqual(NAMES.map(([, cell]) => cell));
      const { rows, data } = await server.json(request);
      expect(namesIn(rows ?? data)).toEqual(NAMES.map(([name]) => name));
    }
  });

  test("numbers stay numbers, and each currency's total has a cell", async () => {
    const server = await exporter(await simulate());
    const ports = await server.csv({ tool: "fabric_search", arguments: { resource: "ports" } });
    expect(ports.find(({ name }) => name === "fr-port-1")?.available_mbps).toBe("-1000");
    const [{ totals }] = (await server.call("fabric_estimate_cost")).groups;
    const [group] = await server.csv({ tool: "fabric_estimate_cost" });
    expect(totals.length).toBeGreaterThan(1);
    for (const { currency, monthly_recurring } of totals)
      expect(group![`totals.${currency}.monthly_recurring`]).toBe(String(monthly_recurring));
  });
});

test("secrets are masked, and the project list holds", async () => {
  const simulator = await simulate();
  const projectOf = (row: any) => row.project.projectId;
  const project = projectOf(simulator.estate.get("connections", simulator.ids.routerConnection));
  const server = await exporter(simulator, { EQUINIX_MCP_PROJECTS: project });
  const inside = simulator.estate.connections.filter((row: any) => projectOf(row) === project);
  expect(inside.length).toBeLessThan(simulator.estate.connections.length);
  expect(JSON.stringify(inside)).toContain(SECRET_MARKER);

  const { text, result } = await server.exported(RAW_CONNECTIONS, "csv");
  expect(uuidsOf(csvRecords(text))).toEqual(uuidsOf(inside));
  expect(text).not.toContain(SECRET_MARKER);
  expect(result.scope).toContain("EQUINIX_MCP_PROJECTS");
  const all = { tool: "fabric_search", arguments: { resource: "connections", status: ["ALL"] } };
  expect(uuidsOf(await server.csv(all))).toEqual(uuidsOf(inside));
  const secret = { resource: "connections", fields: ["/zSide/accessPoint/authenticationKey"] };
  expect(await server.refused("fabric_export", { tool: "fabric_search", arguments: secret })).toMatchObject({
    error: "refused_secret",
  });
});

test("each export is a new file that only its owner can read", async () => {
  const server = await exporter(await simulate());
  const paths = await Promise.all([1, 2].map(async () => (await server.exported(CONNECTIONS, "csv")).result.path));
  expect(server.files().map((name) => join(server.folder, name))).toEqual(paths.toSorted());
  expect([...paths, server.folder].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o700]);
});

test("a folder that cannot be made is named, before Fabric is read", async () => {
  const simulator = await simulate();
  const file = join(scratchDir(), "file");
  writeFileSync(file, "");
  const server = await exporter(simulator, { EQUINIX_MCP_EXPORT_DIR: join(file, "exports") });
  expect(await server.refused("fabric_export", CONNECTIONS)).toMatchObject({
    error: "export_failed",
    message: expect.stringContaining(file),
  });
  expect(simulator.requests.filter(({ operation }: any) => operation === "searchConnections")).toEqual([]);
});

test.each([
  [{ tool: "fabric_serch" }, "invalid_arguments", /fabric_search/],
  [{ tool: "fabric_search", arguments: { resource: "port" } }, "invalid_arguments", /ports/],
  [{ ...CONNECTIONS, path: "out.csv" }, "invalid_arguments", /path/],
  [{ ...CONNECTIONS, format: "xlsx" }, "invalid_arguments", /csv/],
  [{ tool: "fabric_check_health", arguments: { cursor: "a" } }, "invalid_arguments", /no cursor/],
  [{ tool: "fabric_export", arguments: CONNECTIONS }, "not_a_read", /only read/],
  [{ tool: "fabric_confirm_change" }, "not_a_read", /only read/],
  [{ tool: "refresh_routes" }, "not_a_read", /only read/],
  [{ tool: "fabric_read", arguments: { operation: "createConnection" } }, "not_a_read", /createConnection/],
])("%j is refused", async (request, error, words) => {
  const simulator = await simulate({ connections: 0 });
  const server = await exporter(simulator, { EQUINIX_MCP_TOOLSETS: EVERY_TOOLSET });
  const refusal = await server.refused("fabric_export", request);
  expect(refusal.error).toBe(error);
  expect(JSON.stringify(refusal)).toMatch(words);
  expect(simulator.requests.filter(({ operation }: any) => operation !== "token")).toEqual([]);
});

test("a tool that is switched off cannot be exported", async () => {
  const server = await exporter(await simulate({ connections: 0 }), { EQUINIX_MCP_TOOLSETS: "core" });
  expect((await server.refused("fabric_export", { tool: "fabric_check_health" })).error).toBe("refused_by_toolset");
});

test.each(["give me a spreadsheet", "all ports in Excel", "download the connections as csv", "export to a file"])(
  "fabric_describe leads %j to a call that works",
  async (topic) => {
    const server = await exporter(await simulate());
    const [{ tool, example }] = (await server.call("fabric_describe", { topic })).one_call;
    expect((await server.call(tool, example)).path).toMatch(/\.csv$/);
  },
);

test("20,000 rows take one short call, and fit in a heap of 64 MB", { timeout: 120_000 }, async () => {
  const simulator = await simulate({ connections: 20_000, logRequests: false });
  const dataDir = scratchDir();
  const env = { NODE_OPTIONS: "--max-old-space-size=64", EQUINIX_MCP_DATA_DIR: dataDir };
  const server = await spawnServer(simulator, { env });
  for (const [request, rows] of [
    [CONNECTIONS, liveConnections(simulator).length],
    [RAW_CONNECTIONS, 20_000],
  ] as const) {
    const result = await server.call("fabric_export", request);
    expect(tokensIn(result)).toBeLessThan(300);
    expect([result.rows, dirname(result.path)]).toEqual([rows, join(dataDir, "exports")]);
    expect(readFileSync(result.path, "utf8").split("\r\n")).toHaveLength(rows + 2);
  }
});
