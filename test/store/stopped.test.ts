import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { connect as connectDatabase } from "../../src/store/database.ts";
import { openDatabase } from "../../src/store/open.ts";
import { sqliteDriver } from "../../src/store/sqlite-driver.ts";
import { brokerOptions, NETWORK, withBroker } from "../support/broker.ts";
import { runCli } from "../support/cli.ts";
import { ACCEPT, connect, scratchDir, simulate, spawnServer } from "../support/harness.ts";
import { POSTGRES, scratchDatabase } from "../support/postgres.ts";
import { connectWithToken, serve, spawnRemote } from "../support/remote.ts";

const WINDOWS = process.platform === "win32";
const at = (folder: string) => ({ EQUINIX_MCP_DATA_DIR: folder });
const databaseFiles = (folder: string) => readdirSync(folder).filter((name) => name.startsWith("data.sqlite"));
const closing = ({ client }) => new Promise((resolve) => Object.assign(client, { onclose: resolve }));

/** What `journal` says of a copy of the one file. */
async function journalOfCopy(folder: string) {
  const copy = scratchDir();
  copyFileSync(join(folder, "data.sqlite"), join(copy, "data.sqlite"));
  const { stdout } = await runCli(["journal"], at(copy));
  expect(databaseFiles(copy)).toEqual(["data.sqlite"]);
  return stdout;
}

/** A folder in which a server that has since stopped made one change. */
async function usedFolder(simulator: any) {
  const folder = scratchDir();
  const broker = withBroker(await connect(simulator, brokerOptions({ env: at(folder) })));
  await broker.change(NETWORK);
  await broker.server.close();
  return folder;
}

describe.skipIf(WINDOWS)("a stopped store is one whole file", () => {
  test.each(["SIGTERM", "SIGINT", "SIGHUP", "the end of input"])("on stdio, after %s during a write", async (how) => {
    const [simulator, folder] = [await simulate(), scratchDir()];
    const broker = withBroker(await spawnServer(simulator, brokerOptions({ env: at(folder) })));
    const proposal = await broker.propose(NETWORK);
    const closed = closing(broker);
    simulator.inject({ operation: "createNetwork", dryRun: false, delayMs: 200 });
    broker.confirm(proposal).catch(() => {});
    await simulator.waitFor((request) => request.operation === "createNetwork" && !request.dryRun);
    if (how.startsWith("SIG")) process.kill(broker.pid, how);
    else await broker.client.close();
    await closed;
    expect(databaseFiles(folder)).toEqual(["data.sqlite"]);
    expect(await journalOfCopy(folder)).toMatch(/executed +network_create/);
  });

  test.each(["SIGTERM", "SIGHUP"] as const)("behind serve, after %s", async (signal) => {
    const server = await spawnRemote(await simulate(), { EQUINIX_MCP_TOOLSETS: "mutate" });
    await (await server.connect("admin", { level: "fabricManager", onForm: () => ACCEPT })).change(NETWORK);
    expect(await server.close(signal)).toBe(0);
    expect(databaseFiles(server.env.EQUINIX_MCP_DATA_DIR!)).toEqual(["data.sqlite"]);
    expect(await journalOfCopy(server.env.EQUINIX_MCP_DATA_DIR!)).toMatch(/executed +network_create/);
  });

  test("and so is that of an idle server, which goes on working after `journal` has closed it", async () => {
    const [simulator, folder] = [await simulate(), scratchDir()];
    const broker = withBroker(await spawnServer(simulator, brokerOptions({ env: at(folder) })));
    await broker.change(NETWORK);
    await expect.poll(() => journalOfCopy(folder), { timeout: 60_000 }).toMatch(/executed +network_create/);
    await runCli(["journal"], at(folder));
    const { change_id } = await broker.change();
    expect((await runCli(["journal"], at(folder))).stdout).toContain(change_id);
  });
});

describe("a store that has gone", () => {
  test.each([
    ["deleted", (file: string) => rmSync(file)],
    ["emptied", (file: string) => writeFileSync(file, "")],
  ])("(%s) is reported until the operator starts again", async (_, lose) => {
    const simulator = await simulate();
    const folder = await usedFolder(simulator);
    lose(join(folder, "data.sqlite"));
    const broker = withBroker(await connect(simulator, brokerOptions({ env: at(folder) })));
    expect(await broker.refused("fabric_propose_change", NETWORK)).toMatchObject({
      error: "store_missing",
      next_step: expect.stringContaining("move store-created.txt out of"),
    });
    await expect(serve(simulator, at(folder))).rejects.toThrow("missing or empty");
    expect(await runCli(["journal"], at(folder))).toMatchObject({ status: 1, stdout: "" });

    rmSync(join(folder, "store-created.txt"));
    expect((await broker.change(NETWORK)).executed).toBe(true);
  });

  test("while the server runs stops the next write", async () => {
    const [simulator, folder] = [await simulate(), scratchDir()];
    const broker = withBroker(await connect(simulator, brokerOptions({ env: at(folder) })));
    const proposal = await broker.propose(NETWORK);
    renameSync(join(folder, "data.sqlite"), join(folder, "moved"));
    expect(await broker.confirm(proposal)).toMatchObject({ error: "journal_unavailable", executed: false });
    expect(simulator.writes()).toEqual([]);
  });

  test.each(["secret.key", "data.sqlite-wal"])("and left only %s is reported, and that is kept", async (name) => {
    const folder = scratchDir();
    writeFileSync(join(folder, name), "left behind");
    await expect(openDatabase({ file: join(folder, "data.sqlite") })).rejects.toThrow(name);
    expect([readdirSync(folder), readFileSync(join(folder, name), "utf8")]).toEqual([[name], "left behind"]);
  });

  test("as when an earlier release's file is copied without its -wal, is reported", async () => {
    const [original, copy] = [join(scratchDir(), "data.sqlite"), scratchDir()];
    const driver = new (await sqliteDriver())(original);
    driver.exec(`pragma journal_mode = wal; ${readFileSync(new URL("format-2.sql", import.meta.url), "utf8")}`);
    copyFileSync(original, join(copy, "data.sqlite"));
    expect(await runCli(["journal"], at(copy))).toMatchObject({ status: 1, stderr: expect.stringContaining("-wal") });
    await expect(openDatabase({ file: join(copy, "data.sqlite") })).rejects.toMatchObject({ code: "store_missing" });

    copyFileSync(`${original}-wal`, join(copy, "data.sqlite-wal"));
    driver.close();
    expect((await runCli(["journal"], at(copy))).stdout).toContain("test-lan");
  });

  test("is told apart by `journal` from one with no changes, and none is made", async () => {
    const folder = scratchDir();
    expect(await runCli(["journal"], at(folder))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`no journal in ${folder}`),
    });
    expect(readdirSync(folder)).toEqual([]);
    await (await openDatabase({ file: join(folder, "data.sqlite") })).close();
    expect(await runCli(["journal"], at(folder))).toMatchObject({ status: 0, stdout: "No change has been sent.\n" });
  });

  test.skipIf(!POSTGRES)("from PostgreSQL is reported by `journal`, which makes no tables", async () => {
    const url = await scratchDatabase();
    expect((await runCli(["journal"], { EQUINIX_MCP_DATABASE_URL: url })).stderr).toContain("no journal");
    const { db, close } = await connectDatabase({ url });
    expect(await db.introspection.getTables().finally(close)).toEqual([]);
  });
});

test("a missing key stops serve, another key is reported, and the right one brings the sign-ins back", async () => {
  const simulator = await simulate();
  const env = { ...at(scratchDir()), EQUINIX_MCP_LOG_LEVEL: "error" };
  const key = join(env.EQUINIX_MCP_DATA_DIR, "secret.key");
  const first = await spawnRemote(simulator, env);
  const { token } = await first.signIn();
  await first.close();
  const restart = () => spawnRemote(simulator, env, ["--port", String(first.port)]);

  renameSync(key, `${key}.kept`);
  await expect(restart()).rejects.toThrow("secret.key is missing");
  expect(existsSync(key)).toBe(false);

  writeFileSync(key, "another secret, also 32 or more characters");
  const changed = await restart();
  await changed.close();
  expect(changed.stderr()).toContain("sealed with another secret");

  renameSync(`${key}.kept`, key);
  const restored = await restart();
  await (await connectWithToken(restored.url, token)).call("fabric_search", { resource: "metros" });
  expect(restored.stderr()).not.toContain("another secret");
});

test("serve starts on a store that stdio made, which has no key", async () => {
  const simulator = await simulate();
  const folder = await usedFolder(simulator);
  await serve(simulator, at(folder));
  expect(readdirSync(folder)).toContain("secret.key");
});

test("booleans, nulls and times are bound", async () => {
  const { db, close } = await openDatabase("memory");
  const bound = async (value: unknown) => (await sql<any>`select ${value} as value`.execute(db)).rows[0].value;
  expect(await Promise.all([true, false, null, 2 ** 41].map(bound)).finally(close)).toEqual([1, 0, null, 2 ** 41]);
});
