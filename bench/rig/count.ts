import assert from "node:assert/strict";
import { listAt } from "../../src/util/json.ts";
import { type Client, callTool } from "./clients.ts";
import { timed } from "./statistics.ts";

/** Counts every connection by metro in one call, which has to scan them all. */
export async function countWithOurs(client: Client, truth: Record<string, number>) {
  const { ms, value: text } = await timed(() =>
    callTool(client, "fabric_search", { resource: "connections", group_by: ["a_metro"] }),
  );
  assert.deepEqual(Object.fromEntries(listAt(JSON.parse(text), "rows") as [string, number][]), truth);
  return { ms, texts: [text] };
}
