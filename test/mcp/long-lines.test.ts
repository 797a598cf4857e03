import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { BUNDLE, ERAS, environmentFor, simulate, spawnServer } from "../support/harness.ts";

const FILLER = "x".repeat(11 * 1024 * 1024);

test.each(ERAS)("an over-long call gets an error and a log line, and the %s server goes on", async (era) => {
  const { client, call, stderr } = await spawnServer(await simulate({ connections: 0 }), { era });
  await expect(client.callTool({ name: "fabric_search", arguments: { name: FILLER } })).rejects.toThrow("10 MiB");
  await call("fabric_search", { resource: "metros" });
  await vi.waitUntil(stderr);
  expect(JSON.parse(stderr())).toMatchObject({ level: "error", msg: expect.stringContaining("10 MiB") });
});

test("the error has the request's own id wherever that stands, and never another", async () => {
  const child = spawn(process.execPath, [BUNDLE], { env: environmentFor(await simulate({ connections: 0 })) });
  const params = { id: 97, filler: FILLER, more: { a: 1, id: 98 } };
  const messages = [
    { jsonrpc: "2.0", id: "first", method: "ping", params },
    { method: "ping", params, id: 0, jsonrpc: "2.0" },
    { jsonrpc: "2.0", method: "notifications/progress", params },
    { jsonrpc: "2.0", id: 99, result: params },
  ];
  child.stdin.end([...messages.map((message) => JSON.stringify(message)), FILLER, ""].join("\r\n"));
  const replies = (await text(child.stdout)).trim().split("\n");
  expect(replies.map((line) => JSON.parse(line)).map(({ id, error }) => [id, error.code])).toEqual(
    ["first", 0, undefined, undefined, undefined].map((id) => [id, -32600]),
  );
});
