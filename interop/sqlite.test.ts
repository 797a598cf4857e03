import { cpSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { brokerOptions, NETWORK, withBroker } from "../test/support/broker.ts";
import { BUNDLE, connectClient, environmentFor, scratchDir, simulate } from "../test/support/harness.ts";

const NODE_24 = fileURLToPath(new URL(`node_modules/node-linux-${process.arch}/bin/node`, import.meta.url));

/** The program with no node_modules near it, so that libsql cannot load. */
function withoutLibsql(): string {
  const folder = scratchDir();
  cpSync(dirname(BUNDLE), join(folder, "dist"), { recursive: true });
  cpSync(join(dirname(BUNDLE), "../package.json"), join(folder, "package.json"));
  return join(folder, "dist/main.js");
}

async function start(simulator: any, folder: string, args: string[]) {
  const options = brokerOptions({ env: { EQUINIX_MCP_DATA_DIR: folder } });
  const env = environmentFor(simulator, options);
  return withBroker(await connectClient(new StdioClientTransport({ command: NODE_24, args, env }), options));
}

// The flag takes node:sqlite away, which leaves the program as it is on Node 20.
const NO_NODE_SQLITE = "--no-experimental-sqlite";

test.each([
  ["libsql", "node:sqlite"],
  ["node:sqlite", "libsql"],
])("what %s stores, %s reads: while it runs, after it stops, and after it is killed", async (...drivers) => {
  const [simulator, folder] = [await simulate(), scratchDir()];
  const [writer, reader] = drivers.map((driver) => {
    const args = driver === "libsql" ? [NO_NODE_SQLITE, BUNDLE] : [withoutLibsql()];
    return () => start(simulator, folder, args);
  });
  const [first, beside] = [await writer!(), await reader!()];
  const made = await first.change(NETWORK);
  expect((await beside.propose(NETWORK)).twins).toMatchObject([{ change_id: made.change_id }]);
  await first.client.close();
  await beside.client.close();
  expect(readdirSync(folder).filter((name) => name.startsWith("data.sqlite"))).toEqual(["data.sqlite"]);

  const killed = await writer!();
  const last = await killed.change();
  process.kill((killed.client.transport as StdioClientTransport).pid!, "SIGKILL");
  const { changes } = await (await reader!()).call("fabric_get_change");
  expect(changes).toMatchObject([last, made].map(({ change_id }) => ({ change_id, state: "executed" })));
});

test("with neither, reads work and a change says which Node to use", async () => {
  const mcp = await start(await simulate(), scratchDir(), [NO_NODE_SQLITE, withoutLibsql()]);
  await mcp.call("fabric_search", { resource: "metros" });
  expect(await mcp.refused("fabric_propose_change", NETWORK)).toMatchObject({
    error: "store_unavailable",
    next_step: expect.stringContaining("Node 22.13"),
  });
});
