import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { beforeEach, expect, test, vi } from "vitest";
import { folderDestination } from "../../src/export/folder.ts";
import { startBudget } from "../../src/insight/budget.ts";
import { liveConnections } from "../query/support.ts";
import { scratchDir, simulate } from "../support/harness.ts";
import { CONNECTIONS, csvRecords, exporter } from "./support.ts";

vi.mock("../../src/insight/budget.ts");

let budget: AbortController;
beforeEach(() => {
  vi.mocked(startBudget).mockImplementation(() => {
    budget = new AbortController();
    return budget.signal;
  });
});

/** An estate of six pages, whose last page waits for `release`. */
async function slowEstate() {
  const simulator = await simulate({ connections: 550 });
  let release = () => {};
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  simulator.inject({ operation: "searchConnections", skip: 5, gate });
  const pages = () => simulator.requests.filter(({ operation }: any) => operation === "searchConnections").length;
  const untilHeld = () => vi.waitFor(() => expect(pages()).toBe(6), { timeout: 20_000 });
  return { simulator, release, pages, untilHeld, server: await exporter(simulator) };
}

test("an export that outlasts its call goes on, and reads each page once", async () => {
  const { simulator, server, release, pages, untilHeld } = await slowEstate();
  const calling = server.call("fabric_export", CONNECTIONS);
  await untilHeld();
  budget.abort();
  const first = await calling;
  expect(first).toMatchObject({ partial: true, progress: { total: 6 }, next_step: expect.stringContaining("no file") });
  expect([first.path, first.rows, server.files()]).toEqual([undefined, undefined, []]);

  release();
  const last = await server.call("fabric_export", { ...CONNECTIONS, cursor: first.next_cursor });
  expect([last.partial, last.next_cursor]).toEqual([undefined, undefined]);
  expect(csvRecords(readFileSync(last.path, "utf8"))).toHaveLength(liveConnections(simulator).length);
  expect([pages(), server.files().length]).toEqual([6, 1]);
});

test("a cancelled export leaves no file", async () => {
  const { server, release, untilHeld } = await slowEstate();
  const cancel = new AbortController();
  const calling = server.call("fabric_export", CONNECTIONS, { signal: cancel.signal });
  await untilHeld();
  cancel.abort();
  await expect(calling).rejects.toThrow();
  await server.call("fabric_describe", { topic: "ports" });
  release();
  // By the time that a later export has ended, the cancelled one would have too.
  const { result } = await server.exported(CONNECTIONS, "json");
  expect(server.files().map((name) => result.path.endsWith(name))).toEqual([true]);
});

test("a page that fails is an error, and leaves no file", async () => {
  const simulator = await simulate({ connections: 550 });
  simulator.inject({ operation: "searchConnections", skip: 3, times: 100, status: 403 });
  const server = await exporter(simulator);
  expect((await server.refused("fabric_export", CONNECTIONS)).error).toBe("forbidden_by_account");
  expect(server.files()).toEqual([]);
});

test("a file that fails halfway is hidden meanwhile, and then removed", async () => {
  const folder = scratchDir();
  let meanwhile: string[] = [];
  async function* chunks() {
    yield "name\r\n";
    meanwhile = readdirSync(folder);
    throw new Error("halfway");
  }
  const saving = folderDestination(folder)({ chunks: chunks(), mediaType: "text/csv", name: () => "ports.csv" });
  await expect(saving).rejects.toThrow("halfway");
  expect([meanwhile, readdirSync(folder)]).toEqual([[expect.stringMatching(/^\..*\.unfinished$/)], []]);
});

test("a folder that exists but cannot be written to is named, before Fabric is read", async () => {
  const folder = scratchDir();
  chmodSync(folder, 0o555);
  const read = vi.fn(() => "name\r\n");
  async function* chunks() {
    yield read();
  }
  // Root can write anywhere.
  const isRoot = process.geteuid?.() === 0;
  if (isRoot) process.seteuid?.("nobody");
  const saving = folderDestination(folder)({ chunks: chunks(), mediaType: "text/csv", name: () => "ports.csv" });
  const failure = await saving.catch((error) => error).finally(() => isRoot && process.seteuid?.(0));
  expect(failure).toMatchObject({ code: "export_failed", message: expect.stringContaining(folder) });
  expect(read).not.toHaveBeenCalled();
});

test.each([
  { tool: "fabric_check_health" },
  { tool: "fabric_search", arguments: { resource: "bgp_sessions" } },
  { tool: "fabric_get", arguments: { resource: "connections", id: "prod-aws-pri" } },
])("what %j could not read is in the result, the file's name and the JSON", async (request) => {
  const simulator = await simulate();
  simulator.inject({ operation: "getConnectionRoutingProtocols", times: 1000, status: 403 });
  const server = await exporter(simulator);
  const unread = { partial: true, could_not_read: [expect.objectContaining({ error: "forbidden_by_account" })] };
  expect((await server.exported(request, "csv")).result).toMatchObject({
    ...unread,
    path: expect.stringMatching(/-PARTIAL\.csv$/),
  });
  expect(await server.json(request)).toMatchObject(unread);
});
